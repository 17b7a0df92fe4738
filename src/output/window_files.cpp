#include "src/output/window_files.hpp"

#include <spdlog/fmt/fmt.h>

#include "plait/version.hpp"
#include "src/io/vcf/header.hpp"

namespace plait::output {
namespace {

constexpr const char* kHaplotypeGroup = "haplotypes";
constexpr int kHaplotypeMapq = 60;

/// Inserted bases at either end become soft clips.
std::string cigar_of(const std::string& columns) {
  std::string cigar;
  for (std::size_t first = 0, last = 0; first < columns.size(); first = last) {
    last = std::min(columns.size(), columns.find_first_not_of(columns[first], first));
    const bool clipped = columns[first] == 'I' && (first == 0 || last == columns.size());
    cigar += std::to_string(last - first) + (clipped ? 'S' : columns[first]);
  }
  return cigar;
}

/// In a cohort a haplotype's name ends with the read group of its `sample`, which is otherwise -1.
std::string sam_line(const AlignedRow& row, const Contig& contig, Range window, int sample) {
  const bool is_read = !row.name.empty();
  const std::string haplotype =
      fmt::format("{}:h{}{}", window.begin + 1, row.haplotype, sample < 0 ? "" : ":" + std::to_string(sample));
  std::string quals = is_read ? "" : "*";
  for (const u8 quality : row.quals) quals += static_cast<char>('!' + quality);
  return fmt::format("{}\t{}\t{}\t{}\t{}\t{}\t*\t0\t0\t{}\t{}\tRG:Z:{}{}",
                     is_read ? vcf::one_line(row.name) : haplotype, row.read.reverse ? flag::kReverse : 0, contig.name,
                     row.pos + 1, is_read ? row.read.mapq : kHaplotypeMapq, cigar_of(row.columns), row.bases, quals,
                     is_read ? std::to_string(row.read.sample) : kHaplotypeGroup,
                     row.haplotype == AlignedRow::kUndecided ? "" : "\tHC:Z:" + haplotype);
}

}  // namespace

WindowFiles::WindowFiles(const alignments::ReadFiles& reads, const std::string& capped_path,
                         const std::string& bam_path, bool with_bam_index, const std::string& command_line)
    : contigs_(reads.contigs()), samples_(reads.samples()), last_(samples_.size(), {-1, {}}) {
  if (!capped_path.empty()) capped_.emplace(capped_path);
  if (bam_path.empty()) return;
  std::string header = fmt::format("@RG\tID:{0}\tSM:{0}\n", kHaplotypeGroup);
  for (int sample = 0; sample < size_of(reads.samples()); ++sample)
    header += fmt::format("@RG\tID:{}\tSM:{}\n", sample, reads.samples()[sample]);
  bam_.emplace(bam_path, with_bam_index, contigs_,
               header + fmt::format("@PG\tID:plait\tPN:plait\tVN:{}\tCL:{}\n", kVersion, vcf::one_line(command_line)));
}

void WindowFiles::write(std::span<const WindowOutput> windows) {
  for (const WindowOutput& window : windows) {
    if (window.owned == std::exchange(last_[window.sample], window.owned)) continue;
    const auto [contig, range] = window.owned;
    const std::string sample = samples_.size() > 1 ? samples_[window.sample] : "";
    if (capped_ && !window.limits.empty())
      capped_lines_ += fmt::format("{}\t{}\t{}\t{}{}{}\n", contigs_[contig].name, range.begin, range.end, window.limits,
                                   sample.empty() ? "" : "\t", sample);
    write_rows_before({contig, range.begin - kMaxWindowLength});
    for (const AlignedRow& row : window.rows)
      waiting_.emplace(std::pair(contig, row.pos),
                       sam_line(row, contigs_[contig], range, samples_.size() > 1 ? window.sample : -1));
  }
}

void WindowFiles::write_rows_before(std::pair<int, int> place) {
  for (; bam_ && !waiting_.empty() && waiting_.begin()->first < place; waiting_.erase(waiting_.begin()))
    bam_->write(waiting_.begin()->second);
}

void WindowFiles::close() {
  write_rows_before({size_of(contigs_), 0});
  if (bam_) bam_->close();
  if (capped_) capped_->write(capped_lines_);
}

void WindowFiles::commit() {
  if (bam_) bam_->commit();
  if (capped_) capped_->commit();
}

}  // namespace plait::output
