#include "src/load/read_census.hpp"

#include <algorithm>
#include <utility>

#include "callers/reads/differences.hpp"
#include "src/io/alignments/record_cursor.hpp"

namespace plait {

ReadCensus::ReadCensus(const ReadFiles& files, int file, const std::string& reference_path, const ReadFilter& filter)
    : files_(&files),
      file_(file),
      filter_(filter),
      cursor_(std::make_unique<RecordCursor>(files.file(file), reference_path)) {}

ReadCensus::~ReadCensus() = default;

int ReadCensus::evidence_quality() const { return std::max(kMinMismatchQuality, filter_.min_base_quality); }

int ReadCensus::count(Interval interval, u64 enough) {
  if (files_->file(file_).bytes(interval) == 0) return interval.range.end;
  const u64 before = records_;
  cursor_->seek(interval);
  for (int last = -1; cursor_->advance();) {
    const int pos = static_cast<int>(cursor_->record()->core.pos);
    if (pos < interval.range.begin) continue;
    if (std::exchange(last, pos) != pos && records_ - before >= enough) return pos;
    count_record();
  }
  return interval.range.end;
}

void ReadCensus::count_record() {
  const bam1_t* record = cursor_->record();
  ++records_;
  const u8* tag = bam_aux_get(record, "RG");
  const char* name = tag == nullptr ? nullptr : bam_aux2Z(tag);
  const std::string_view group = name == nullptr ? "" : name;
  if (files_->groups_left_out(file_).contains(group)) return;
  Read read;
  read.pos = static_cast<int>(record->core.pos);
  read.flags = filter_.keep_duplicates ? record->core.flag & ~flag::kDuplicate : record->core.flag;
  read.mapq = record->core.qual;
  read.cigar = {bam_get_cigar(record), record->core.n_cigar};
  read.quals = {bam_get_qual(record), static_cast<std::size_t>(record->core.l_qseq)};
  FilterResult result = filter_read(read, files_->contigs()[record->core.tid].length, filter_.min_mapping_quality);
  if (result == FilterResult::kKept && !files_->origin_of(file_, group)) result = FilterResult::kUnknownReadGroup;
  ++results_[static_cast<int>(result)];
  const int least = evidence_quality();
  const auto good = std::ranges::count_if(read.quals, [least](u8 quality) { return quality >= least; });
  if (result == FilterResult::kKept && 10 * good < size_of(read.quals)) ++poor_reads_;
}

bool ReadCensus::has_only_unplaced_reads() const {
  if (records_ > 0) return false;
  const hts::File file(hts::open_to_read(files_->file(file_).readable_path()));
  // Without the bases, CRAM needs no reference.
  if (!file || hts_set_opt(file.get(), CRAM_OPT_REQUIRED_FIELDS, SAM_FLAG | SAM_RNAME) != 0) return false;
  const hts::SamHeader header(sam_hdr_read(file.get()));
  const hts::SamRecord first(bam_init1());
  // A sorted file has the reads without a place last.
  const bool has_first = header && first && sam_read1(file.get(), header.get(), first.get()) >= 0;
  require_connection();
  return has_first && first->core.tid < 0;
}

}  // namespace plait
