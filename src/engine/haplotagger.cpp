#include "src/engine/haplotagger.hpp"

#include <spdlog/fmt/fmt.h>

#include <cstring>
#include <queue>

#include "callers/bam/bam_fields.hpp"
#include "plait/version.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header.hpp"

namespace plait::engine {
namespace {

/// The first file's header, with the read groups of the others and a line for plait.
std::string merged_header(const alignments::ReadFiles& files, const std::string& command_line) {
  std::string header;
  for (std::string_view text = files.file(0).header_text(); !text.empty();) {
    if (const std::string_view line = text::take_field(text, '\n'); line.starts_with("@SQ"))
      header.append(line) += '\n';
  }
  std::map<std::string, std::string_view> groups;
  for (int file = 0; file < files.size(); ++file) {
    std::span<const std::string> ids = files.file(file).group_ids();
    for (std::string_view text = files.file(file).header_text(); !text.empty();) {
      const std::string_view line = text::take_field(text, '\n');
      if (line.starts_with("@RG") && !ids.empty()) {
        const auto [known, is_new] = groups.try_emplace(ids.front(), line);
        ids = ids.subspan(1);
        if (known->second != line)
          throw Error(Fault::kUsage, "--haplotag",
                      "it writes one file, and two inputs have different read groups with the ID " + known->first,
                      "Give each its own with samtools addreplacerg");
        if (is_new) header.append(line) += '\n';
      } else if (file == 0 && (line.starts_with("@PG") || line.starts_with("@CO"))) {
        header.append(line) += '\n';
      }
    }
  }
  std::string id = "plait";
  for (int earlier = 1; header.find("\tID:" + id) != std::string::npos; ++earlier)
    id = fmt::format("plait.{}", earlier);
  return header + fmt::format("@PG\tID:{}\tPN:plait\tVN:{}\tCL:{}\n", id, kVersion, vcf::one_line(command_line));
}

/// Phred odds for the first haplotype, by phase set.
using OddsBySet = std::map<int, int>;

}  // namespace

Haplotagger::Haplotagger(const std::string& path, const alignments::ReadFiles& files, const std::string& reference_path,
                         const options::CallOptions& options, int threads)
    : files_(&files),
      writer_(path, !options.no_bam_index, files.contigs(), merged_header(files, options.command_line)),
      evidence_(files.samples().size()) {
  writer_.compress_on(threads);
  for (int file = 0; file < files.size(); ++file) cursors_.emplace_back(files.file(file), reference_path, true);
}

void Haplotagger::start(std::vector<Interval> intervals, bool with_unplaced, const reads::ReadFilter& filter) {
  intervals_ = std::move(intervals);
  with_unplaced_ = with_unplaced;
  filter_ = filter;
  filter_.keep_duplicates = true;
}

void Haplotagger::add(const TileOutput& output) {
  for (const PhasedSegment& segment : output.phased) {
    move_to(segment.contig);
    for (std::size_t sample = 0; sample < evidence_.size(); ++sample) {
      Evidence& own = evidence_[sample];
      std::ranges::copy(segment.phases[sample].read_sides, std::back_inserter(own.sides));
      for (const Variant& record : segment.records) {
        const SampleCall& call = record.samples[sample];
        if (!call.phase_set) continue;
        const std::string& first = record.alleles[call.genotype.front()];
        const std::string& second = record.alleles[call.genotype.back()];
        if (first.size() == record.alleles[0].size() && first.size() == second.size() && first[0] != second[0] &&
            first != kSpanningDeletion && second != kSpanningDeletion)
          own.snps.push_back({record.pos, *call.phase_set, {encode_base(first[0]), encode_base(second[0])}});
      }
    }
  }
}

void Haplotagger::close() {
  move_to(size_of(files_->contigs()));
  for (alignments::RecordCursor& cursor : cursors_) {
    if (with_unplaced_) writer_.copy_unplaced(cursor);
  }
  writer_.close();
}

void Haplotagger::move_to(int contig) {
  if (contig == contig_) return;
  for (Evidence& own : evidence_) std::ranges::sort(own.sides, {}, &phase::ReadSide::name);
  for (; copied_ < intervals_.size() && intervals_[copied_].contig < contig; ++copied_) {
    const bool follows = copied_ > 0 && intervals_[copied_ - 1].contig == intervals_[copied_].contig;
    copy(intervals_[copied_], follows ? intervals_[copied_ - 1].range.end : 0);
  }
  std::ranges::fill(evidence_, Evidence());
  contig_ = contig;
}

// The reads that start before `first_start` were copied with the interval before.
void Haplotagger::copy(Interval interval, int first_start) {
  std::priority_queue<std::pair<int, int>, std::vector<std::pair<int, int>>, std::greater<>> waiting;
  const auto advance = [&](int file) {
    if (cursors_[file].advance()) waiting.emplace(cursors_[file].read().pos, file);
  };
  for (int file = 0; file < files_->size(); ++file) {
    cursors_[file].seek(interval);
    advance(file);
  }
  while (!waiting.empty()) {
    const auto [pos, file] = waiting.top();
    waiting.pop();
    if (pos >= first_start) writer_.copy(cursors_[file], interval.contig == contig_ ? tag_of(file) : std::nullopt);
    advance(file);
  }
}

std::optional<alignments::HaplotypeTag> Haplotagger::tag_of(int file) const {
  constexpr int kLeastOdds = 10;
  const alignments::RecordCursor& record = cursors_[file];
  Read read;
  if (load::filter_record(*files_, file, record, filter_, read) != reads::FilterResult::kKept) return {};
  const Evidence& own = evidence_[read.sample];
  const std::span<const u8> seq = record.seq_and_quals();
  const u64 hash =
      bam::hash_name({reinterpret_cast<const u8*>(record.name()), std::strlen(record.name())}, read.pos, seq);
  const auto name = static_cast<u32>((read.is_long ? reads::alignment_hash(hash, read.pos) : hash) >> 32);
  // The evidence may be a mate's. Far away it is that of another read with the same hash.
  const Range near = Range{read.pos, static_cast<int>(record.end())}.padded(phase::PhaseRules().reach);
  OddsBySet odds;
  for (const phase::ReadSide& side : std::ranges::equal_range(own.sides, name, {}, &phase::ReadSide::name)) {
    if (near.contains(side.pos)) odds[side.set] += side.phred;
  }
  // A read that was down-sampled or is a duplicate was not scored, and goes by the SNPs in its alignment.
  if (odds.empty()) {
    read.bases = read.quals;
    reads::each_cigar_segment(read, [&](const reads::CigarSegment& segment) {
      for (auto snp = std::ranges::lower_bound(own.snps, segment.pos, {}, &PhasedSnp::pos);
           segment.kind == reads::CigarKind::kAligned && snp != own.snps.end() && snp->pos < segment.positions().end;
           ++snp) {
        const int offset = segment.offset + snp->pos - segment.pos;
        const u8 base = bam::base_in(seq.data(), offset);
        odds[snp->set] += (int{base == snp->bases[0]} - int{base == snp->bases[1]}) *
                          std::min<int>(read.quals[offset], phase::kMostLink);
      }
    });
  }
  const auto best = std::ranges::max_element(odds, {}, [](const auto& set) { return std::abs(set.second); });
  if (best == odds.end() || std::abs(best->second) < kLeastOdds) return {};
  return alignments::HaplotypeTag{best->second > 0 ? 1 : 2, best->first + 1};
}

}  // namespace plait::engine
