// AlignmentFile's index: finding or making it, checking that it belongs to the file, and searching it.

#include <htslib/cram.h>
#include <spdlog/spdlog.h>
#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

#include <algorithm>
#include <charconv>

#include "plait/error.hpp"
#include "src/io/alignments/alignment_handles.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"

namespace plait::alignments {
namespace {

constexpr const char* kReindex = "Make the index again with samtools index, or delete it";

/// In the order in which htslib tries them.
std::vector<const char*> index_endings(bool is_cram) {
  return is_cram ? std::vector{".crai"} : std::vector{".csi", ".bai"};
}

/// Returns an empty path if there is no index.
std::string index_beside(const std::string& path, bool is_cram) {
  const std::vector<std::string> names = files::index_names(path, index_endings(is_cram));
  const auto found = std::ranges::find_if(names, files::exists);
  return found == names.end() ? "" : *found;
}

/// A CRAM file can then be read without its reference.
void decode_only_positions(htsFile* file) {
  hts_set_opt(file, CRAM_OPT_REQUIRED_FIELDS, SAM_FLAG | SAM_RNAME | SAM_POS);
}

bool next_read_is_placed(htsFile* file, sam_hdr_t* header) {
  decode_only_positions(file);
  const hts::SamRecord record(bam_init1());
  return record && sam_read1(file, header, record.get()) >= 0 && record->core.tid >= 0;
}

}  // namespace

bool AlignmentFile::has_index(const std::string& path) {
  return !index_beside(path, false).empty() || !index_beside(path, true).empty();
}

// For a URL, htslib's own search would take a file of the same name in the working folder as the index.
void AlignmentFile::find_index() {
  if (index_path_.empty() && files::is_url(readable_path_)) {
    index_name_ = readable_path_ + (handles_->is_cram() ? ".crai" : ".csi or .bai");
    index_path_ = files::download_index(readable_path_, index_endings(handles_->is_cram()), scratch_);
    if (!index_path_.empty()) return;
    throw Error(Fault::kInput, path_, "its server has no index beside it", "Give one with --read-index");
  }
  if (index_path_.empty()) index_path_ = index_beside(readable_path_, handles_->is_cram());
  index_name_ = index_path_;
  if (files::is_url(index_path_)) index_path_ = files::download(index_path_, scratch_);
}

void AlignmentFile::open_index(const FileScanner& scanner) {
  find_index();
  const bool is_missing = index_path_.empty();
  if (is_missing) make_index(scanner);
  load_index(*handles_);
  if (handles_->is_cram()) {
    read_cram_index();
  } else if (const int count = hts_idx_nseq(handles_->index.get()); count != size_of(contigs_)) {
    fail_on_index(fmt::format("it has {} contigs, and the file {}", count, contigs_.size()));
  } else if (!is_missing) {
    check_bam_index();
  }
}

void AlignmentFile::load_index(Handles& handles) const {
  handles.index.reset(
      sam_index_load3(handles.file.get(), readable_path_.c_str(), index_path_.c_str(), HTS_IDX_SILENT_FAIL));
  if (!handles.index) throw Error(Fault::kInput, path_, "it has no readable index at " + index_name_, kReindex);
}

void AlignmentFile::fail_on_index(const std::string& finding) const {
  throw Error(Fault::kInput, path_,
              fmt::format("the index {} belongs to another file, or one of them is damaged: {}", index_name_, finding),
              kReindex);
}

void AlignmentFile::make_index(const FileScanner& scanner) {
  if (!handles_->is_cram() && bgzf_compression(handles_->file->fp.bgzf) != bgzf)
    throw Error(Fault::kInput, path_, "it is not compressed with BGZF, so it cannot be indexed",
                "Write it again with samtools view -b");
  if (readable_path_ == path_)
    spdlog::info("{} has no index: making a temporary one, which samtools index would save", path_);
  index_name_ = index_path_ = scratch_.file("index");
  const ChunkScanner own = scanner ? std::bind_front(scanner, std::cref(*this)) : ChunkScanner();
  if (!handles_->is_cram() && index_bam(readable_path_, bgzf_tell(handles_->file->fp.bgzf), contigs_, index_path_, own))
    return;
  // htslib indexes CRAM, and tells what is wrong with a BAM file.
  constexpr int kCannotSave = -4;
#ifdef __SANITIZE_ADDRESS__
  // htslib leaks its copy of the header when it fails.
  const __lsan::ScopedDisabler known_leak;
#endif
  const int shift = hts::needs_csi(contigs_) ? hts::kCsiShift : 0;
  const int status = sam_index_build3(readable_path_.c_str(), index_path_.c_str(), shift, 0);
  if (status == kCannotSave) scratch_.fail();
  // htslib's CRAM indexer does not check the order of the reads inside a container.
  if (status == 0 && !handles_->is_cram()) return;
  const std::string reached = require_order();
  if (status != 0)
    throw Error(Fault::kInput, path_, "it cannot be indexed, and was read " + reached,
                "The file is damaged: copy or write it again");
  open_with_header();
}

std::string AlignmentFile::require_order() {
  decode_only_positions(handles_->file.get());
  const hts::SamRecord record(bam_init1());
  // Reads without a contig come last.
  std::pair<u32, hts_pos_t> last{0, -1};
  const auto named = [&](std::pair<u32, hts_pos_t> place) {
    return place.first < contigs_.size() ? fmt::format("{}:{}", contigs_[place.first].name, place.second + 1)
                                         : "no contig";
  };
  for (const hts::Silence silence;
       record && sam_read1(handles_->file.get(), handles_->header.get(), record.get()) >= 0;) {
    const std::pair<u32, hts_pos_t> place(record->core.tid, record->core.tid < 0 ? 0 : record->core.pos);
    if (place < last) {
      throw Error(Fault::kInput, path_,
                  fmt::format("its reads are out of order: one at {} follows one at {}", named(place), named(last)),
                  "Sort it with samtools sort");
    }
    last = place;
  }
  return last.second < 0 ? "no further than its header" : "as far as " + named(last);
}

// Detects a stale index, which would silently lose reads. An index does not name its file, but the right one finds the
// file's first mapped read, and its last chunk ends where the file's mapped reads end.
void AlignmentFile::check_bam_index() {
  const hts::Silence silence;
  BGZF* file = handles_->file->fp.bgzf;
  const hts::SamRecord record(bam_init1());
  if (!record) throw std::bad_alloc();
  const bam1_core_t& core = record->core;
  const auto is_placed = [&] { return core.tid >= 0 && core.tid < size_of(contigs_) && core.pos >= 0; };
  // Some indexers omit unmapped reads that are placed at their mate's position.
  bool has_first = false;
  while (!has_first && bam_read1(file, record.get()) >= 0 && is_placed()) has_first = (core.flag & BAM_FUNMAP) == 0;
  if (has_first) {
    const std::pair first(core.tid, core.pos);
    const hts::Iterator query(sam_itr_queryi(handles_->index.get(), core.tid, core.pos, core.pos + 1));
    if (!query || sam_itr_next(handles_->file.get(), query.get(), record.get()) < 0 ||
        std::pair(core.tid, core.pos) != first)
      fail_on_index(
          fmt::format("it lacks the file's first read, at {}:{}", contigs_[first.first].name, first.second + 1));
  }
  // Corruption is reported when those reads are loaded. Newer htslib reads no other block until this is cleared.
  file->errcode = 0;
  const auto size = static_cast<u64>(hseek(file->fp, 0, SEEK_END));
  u64 end = 0;
  // The last contig with reads normally ends the file, but contigs may be stored in any order.
  for (int contig = size_of(contigs_) - 1; contig >= 0; --contig) {
    const std::vector<Chunk> found = chunks({contig, {0, contigs_[contig].length}});
    if (found.empty() || found.back().end <= end) continue;
    end = found.back().end;
    const bool reached = end >> files::kOffsetShift <= size && bgzf_seek(file, static_cast<i64>(end), SEEK_SET) == 0;
    int status = reached ? bam_read1(file, record.get()) : -2;
    while (status >= 0 && is_placed() && (core.flag & BAM_FUNMAP) != 0) status = bam_read1(file, record.get());
    // Only unplaced reads, or reads past the end of their contig, may follow.
    if (status == -1 || (status >= 0 && (core.tid == -1 || (is_placed() && core.pos >= contigs_[core.tid].length))))
      return;
  }
  if (end > 0)
    fail_on_index(fmt::format("its last read ends near byte {}, where the reads of this file of {} bytes do not",
                              end >> files::kOffsetShift, size));
}

// htslib does not expose a CRAM index. A line has contig, start, span, container offset, slice offset and slice size.
void AlignmentFile::read_cram_index() {
  constexpr u64 kBamPerCramByte = 3;  // roughly how much larger BAM is than CRAM
  constexpr i64 kMaxInt = std::numeric_limits<int>::max();
  cram_slices_.resize(contigs_.size());
  text::LineReader lines(index_path_);
  i64 last_container = 0;
  std::array<i64, 6> before{-1};
  std::vector<CramGap> gaps;
  while (const auto line = lines.next()) {
    const std::vector<std::string_view> fields = text::split_fields(*line);
    std::array<i64, 6> numbers{};
    bool valid = fields.size() == numbers.size();
    for (std::size_t i = 0; valid && i < numbers.size(); ++i)
      valid = std::from_chars(fields[i].begin(), fields[i].end(), numbers[i]).ec == std::errc();
    if (!valid || numbers[0] >= size_of(contigs_))
      fail_on_index(lines.place() + " is no slice of one of the file's contigs");
    last_container = std::max(last_container, numbers[3]);
    if (numbers[0] < 0) continue;
    if (numbers[0] == before[0] && numbers[3] > before[3])
      gaps.push_back({static_cast<u64>(numbers[3]) - before[3] - before[4] - before[5], numbers[3]});
    before = numbers;
    const i64 start = std::clamp<i64>(numbers[1], 1, kMaxInt);
    const Range range{static_cast<int>(start - 1),
                      static_cast<int>(std::min(kMaxInt, start + std::clamp<i64>(numbers[2], 0, kMaxInt)))};
    cram_slices_[numbers[0]].push_back(
        {range, kBamPerCramByte * std::clamp<i64>(numbers[5], 0, kMaxInt), static_cast<u64>(numbers[3])});
  }
  for (std::vector<CramSlice>& slices : cram_slices_) {
    std::ranges::sort(slices, {}, [](const CramSlice& slice) { return std::pair(slice.range.begin, slice.container); });
    for (int max_end = 0; CramSlice& slice : slices) slice.max_end = max_end = std::max(max_end, slice.range.end);
  }
  check_cram_index(last_container);
  require_no_inner_end(std::move(gaps));
}

// Older versions of samtools cat keep each file's end marker, and htslib takes one for the end of the contig. Between
// two containers the index leaves out only a header, so a marker is in one of the widest gaps.
void AlignmentFile::require_no_inner_end(std::vector<CramGap> gaps) {
  constexpr u64 kLeastHeaderBytes = 16;
  constexpr std::size_t kMostChecked = 32;
  cram_fd* file = handles_->file->fp.cram;
  const int marker_bytes = cram_major_vers(file) >= 3 ? 38 : 30;
  std::erase_if(gaps, [&](CramGap gap) {
    return gap.bytes < kLeastHeaderBytes + marker_bytes || gap.bytes > static_cast<u64>(gap.end);
  });
  std::ranges::sort(gaps, std::greater(), &CramGap::bytes);
  for (const CramGap gap : std::span(gaps).first(std::min(gaps.size(), kMostChecked))) {
    // The marker is an empty container whose start position spells EOF.
    std::array<char, 13> header{};
    const i64 at = gap.end - marker_bytes;
    if (cram_seek(file, at, SEEK_SET) == 0 &&
        hread(cram_fd_get_fp(file), header.data(), header.size()) == std::ssize(header) &&
        std::string_view(header.data(), header.size())
            .ends_with("\xe0"
                       "EOF")) {
      throw Error(
          Fault::kInput, path_,
          fmt::format("it has an end-of-file marker within a contig, at byte {}, which hides the reads after it", at),
          "Write it again with samtools view -C");
    }
  }
}

// Detects a stale index: a container, whose header has a checksum, must start at the last indexed offset.
void AlignmentFile::check_cram_index(i64 last_container) {
  const hts::Silence silence;
  if (last_container == 0) {
    if (next_read_is_placed(handles_->file.get(), handles_->header.get()))
      fail_on_index("it is empty, and the file is not");
    return;
  }
  cram_fd* file = handles_->file->fp.cram;
  const std::unique_ptr<cram_container, hts::Releaser<cram_free_container>> container(
      cram_seek(file, last_container, SEEK_SET) == 0 ? cram_read_container(file) : nullptr);
  if (!container || cram_container_is_empty(file) != 0)
    fail_on_index(fmt::format("it has reads at byte {}, and the file has none there", last_container));
  // Some indexers omit unplaced reads, so those may follow.
  const i64 end = htell(cram_fd_get_fp(file)) + cram_container_get_length(container.get());
  if (cram_seek(file, end, SEEK_SET) != 0 || next_read_is_placed(handles_->file.get(), handles_->header.get()))
    fail_on_index(fmt::format("its last read ends at byte {}, and the file has more", end));
}

bool AlignmentFile::starts_with_unplaced_read() const {
  const Handles handles(readable_path_, path_);
  decode_only_positions(handles.file.get());
  const hts::SamHeader header(sam_hdr_read(handles.file.get()));
  const hts::SamRecord first(bam_init1());
  const bool has_first = header && first && sam_read1(handles.file.get(), header.get(), first.get()) >= 0;
  files::require_connection();
  return has_first && first->core.tid < 0;
}

u64 AlignmentFile::bytes(Interval interval) const {
  u64 bytes = 0;
  if (handles_->is_cram()) {
    const std::vector<CramSlice>& slices = cram_slices_[interval.contig];
    for (auto slice = std::ranges::upper_bound(slices, interval.range.begin, {}, &CramSlice::max_end);
         slice != slices.end() && slice->range.begin < interval.range.end; ++slice) {
      if (slice->range.overlaps(interval.range))
        bytes += 1 + (slice->bytes * slice->range.within(interval.range).length() / slice->range.length());
    }
    return bytes;
  }
  for (const Chunk chunk : chunks(interval))
    bytes += 1 + (chunk.end >> files::kOffsetShift) - (chunk.begin >> files::kOffsetShift);
  return bytes;
}

std::optional<u64> AlignmentFile::first_container(Interval interval) const {
  const std::vector<CramSlice>& slices = cram_slices_[interval.contig];
  if (slices.empty()) return {};
  return std::ranges::upper_bound(slices.begin(), slices.end() - 1, interval.range.begin, {}, &CramSlice::max_end)
      ->container;
}

std::vector<AlignmentFile::Chunk> AlignmentFile::chunks(Interval interval) const {
  const hts::Iterator query(
      sam_itr_queryi(handles_->index.get(), interval.contig, interval.range.begin, interval.range.end));
  if (!query) fail_on_index("it cannot be searched");
  std::vector<Chunk> found;
  found.reserve(query->n_off);
  for (const hts_pair64_max_t& chunk : std::span(query->off, query->n_off)) {
    if (chunk.v < chunk.u) fail_on_index("some reads end before they start in it");
    found.push_back({chunk.u, chunk.v});
  }
  return found;
}

}  // namespace plait::alignments
