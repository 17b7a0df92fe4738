#include "src/io/alignment_file.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <limits>

#include "plait/error.hpp"
#include "src/io/alignment_handles.hpp"
#include "src/io/line_reader.hpp"

namespace plait {
namespace {

constexpr const char* kReindex = "Sort the file by position and index it with samtools index";
/// Leaves room for halos and soft clips in 32-bit positions.
constexpr i64 kMaxContigLength = std::numeric_limits<int>::max() - 1'000'000;

std::string sample_from_path(const std::string& path) {
  std::string name = std::filesystem::path(path).stem();
  std::ranges::replace_if(name, [](unsigned char c) { return c < ' '; }, '_');
  return name;
}

}  // namespace

AlignmentFile::Handles::Handles(const std::string& path) : file(hts_open(path.c_str(), "r")) {
  if (!file && errno != ENOEXEC) {
    throw Error(Fault::kInput, path, hts::last_error(), "Check the path of the reads and its permissions");
  }
  if (!file || (hts_get_format(file.get())->format != bam && !is_cram())) {
    throw Error(Fault::kInput, path, "this is not a BAM or CRAM file", "Convert it with samtools sort");
  }
  if (hts_check_EOF(file.get()) <= 0) {
    throw Error(Fault::kInput, path, "the file is cut short: it has no end marker", "Copy or write it again");
  }
  header.reset(sam_hdr_read(file.get()));
  if (!header) throw Error(Fault::kInput, path, "its header cannot be read", "Copy or write the file again");
}

void AlignmentFile::Handles::load_index(const AlignmentFile& of) {
  const std::string& named = of.index_path_;
  index.reset(
      sam_index_load3(file.get(), of.path_.c_str(), named.empty() ? nullptr : named.c_str(), HTS_IDX_SILENT_FAIL));
  if (!index)
    throw Error(Fault::kInput, of.path_, "it has no readable index" + (named.empty() ? "" : " at " + named), kReindex);
}

AlignmentFile::AlignmentFile(std::string path, std::string index_path)
    : path_(std::move(path)), index_path_(std::move(index_path)), handles_(std::make_unique<Handles>(path_)) {
  read_header();
  handles_->load_index(*this);
  if (handles_->is_cram()) {
    read_cram_index();
  } else if (hts_idx_nseq(handles_->index.get()) != size_of(contigs_)) {
    throw Error(Fault::kInput, path_, "its index has another number of contigs, and belongs to another file", kReindex);
  } else if (bgzf_compression(handles_->file->fp.bgzf) == bgzf) {
    descriptor_ = open(path_.c_str(), O_RDONLY | O_CLOEXEC);
  }
}

AlignmentFile::~AlignmentFile() {
  if (has_blocks()) close(descriptor_);
}

bool AlignmentFile::has_blocks() const { return descriptor_ >= 0; }

bool AlignmentFile::read_bytes(u64 from, std::span<u8> bytes) const {
  while (!bytes.empty()) {
    const ssize_t count = pread(descriptor_, bytes.data(), bytes.size(), static_cast<off_t>(from));
    if (count <= 0) return false;
    from += count;
    bytes = bytes.subspan(count);
  }
  return true;
}

void AlignmentFile::read_header() {
  sam_hdr_t* header = handles_->header.get();
  for (int index = 0; index < sam_hdr_nref(header); ++index) {
    const std::string name = sam_hdr_tid2name(header, index);
    if (sam_hdr_tid2len(header, index) > kMaxContigLength) {
      throw Error(Fault::kInput, path_, "contig " + name + " is longer than 2.1 Gb", "Split it in the reference");
    }
    contigs_.push_back({name, static_cast<int>(sam_hdr_tid2len(header, index))});
  }
  if (contigs_.empty()) throw Error(Fault::kInput, path_, "its header names no contig", "Align the reads first");

  const int groups = sam_hdr_count_lines(header, "RG");
  if (groups < 0) throw Error(Fault::kInput, path_, "its header is malformed", "Mend it with samtools reheader");
  hts::Text text;
  for (int index = 0; index < groups; ++index) {
    const auto tag = [&](const char* key) {
      return std::string(sam_hdr_find_tag_pos(header, "RG", index, key, text.get()) == 0 ? text.view() : "");
    };
    if (!tag("SM").empty()) read_groups_[tag("ID")] = libraries_.emplace_back(LibraryName{tag("SM"), tag("LB")});
  }
  if (libraries_.empty()) libraries_.push_back({sample_from_path(path_), ""});
  std::ranges::sort(libraries_);
  libraries_.erase(std::ranges::unique(libraries_).begin(), libraries_.end());
}

// htslib keeps a CRAM index to itself. The file is text: contig, start, span, two offsets and the slice's size.
void AlignmentFile::read_cram_index() {
  constexpr u64 kBamPerCramByte = 3;
  std::filesystem::path index_path = index_path_.empty() ? path_ + ".crai" : index_path_;
  if (!std::filesystem::exists(index_path)) index_path = std::filesystem::path(path_).replace_extension(".crai");
  cram_slices_.resize(contigs_.size());
  LineReader lines(index_path);
  while (const auto line = lines.next()) {
    const std::vector<std::string_view> fields = split_fields(*line);
    std::array<i64, 6> numbers{};
    bool valid = fields.size() == numbers.size();
    for (std::size_t i = 0; valid && i < numbers.size(); ++i) {
      valid = std::from_chars(fields[i].begin(), fields[i].end(), numbers[i]).ec == std::errc();
    }
    if (!valid || numbers[0] >= size_of(contigs_)) {
      throw Error(Fault::kInput, lines.place(), "this is not an index of " + path_, kReindex);
    }
    if (numbers[0] < 0) continue;
    const Range range{static_cast<int>(numbers[1] - 1), static_cast<int>(numbers[1] + numbers[2])};
    cram_slices_[numbers[0]].push_back({range, kBamPerCramByte * numbers[5]});
  }
}

u64 AlignmentFile::bytes(Interval interval) const {
  u64 bytes = 0;
  if (handles_->is_cram()) {
    for (const CramSlice& slice : cram_slices_[interval.contig]) {
      if (!slice.range.overlaps(interval.range)) continue;
      bytes += 1 + (slice.bytes * slice.range.within(interval.range).length() / slice.range.length());
    }
    return bytes;
  }
  for (const Chunk chunk : chunks(interval)) bytes += 1 + (chunk.end >> 16) - (chunk.begin >> 16);
  return bytes;
}

std::vector<AlignmentFile::Chunk> AlignmentFile::chunks(Interval interval) const {
  const hts::Iterator query(
      sam_itr_queryi(handles_->index.get(), interval.contig, interval.range.begin, interval.range.end));
  if (!query) throw Error(Fault::kInput, path_, "its index cannot be searched", kReindex);
  std::vector<Chunk> found;
  found.reserve(query->n_off);
  for (const hts_pair64_max_t& chunk : std::span(query->off, query->n_off)) found.push_back({chunk.u, chunk.v});
  return found;
}

}  // namespace plait
