#include "src/io/alignments/record_cursor.hpp"

#include <htslib/cram.h>

#include <utility>

#include "plait/error.hpp"
#include "src/io/alignments/alignment_handles.hpp"
#include "src/io/alignments/recent_records.hpp"

namespace plait::alignments {
namespace {

/// An impossible contig index, which shows that a query has read no record.
constexpr int kNothingRead = -2;

/// For a contig that the FASTA lacks, htslib would follow the M5 and UR tags to a cache, another file or a server.
void forget_other_references(sam_hdr_t* header) {
  for (int contig = 0; contig < sam_hdr_nref(header); ++contig) {
    const std::string name = sam_hdr_tid2name(header, contig);
    for (const char* tag : {"M5", "UR"}) sam_hdr_remove_tag_id(header, "SQ", "SN", name.c_str(), tag);
  }
}

void copy_fields(const bam1_t* record, Read& read) {
  const bam1_core_t& core = record->core;
  read.pos = static_cast<int>(core.pos);
  read.mate_pos = core.mtid == core.tid ? static_cast<int>(core.mpos) : -1;
  read.template_length = static_cast<int>(core.isize);
  read.flags = core.flag;
  read.mapq = core.qual;
  read.cigar = {bam_get_cigar(record), core.n_cigar};
  read.quals = {bam_get_qual(record), static_cast<std::size_t>(core.l_qseq)};
}

}  // namespace

struct RecordCursor::Handles : AlignmentFile::Handles {
  using AlignmentFile::Handles::Handles;

  hts::SamRecord record{bam_init1()};
  hts::Iterator query;
  RecentRecords recent;
  bool is_on_cram_record = false;
};

RecordCursor::RecordCursor(const AlignmentFile& file, const std::string& reference_path, bool with_read_groups)
    : file_(&file), handles_(std::make_unique<Handles>(file.readable_path_, file.path())) {
  if (!handles_->record) throw std::bad_alloc();
  if (!handles_->is_cram()) return;
  if (hts_set_fai_filename(handles_->file.get(), reference_path.c_str()) != 0 ||
      hts_set_opt(handles_->file.get(), CRAM_OPT_DECODE_MD, 0) != 0) {
    throw Error(Fault::kInput, file.path(), "it cannot be decoded with " + reference_path,
                "Give the FASTA file that it was compressed with");
  }
  // SAM_RGAUX alone would miss an RG that is stored as a tag, as it is if the header lacked it when the file was
  // written.
  constexpr int kFieldsWithoutTags = SAM_QNAME | SAM_FLAG | SAM_RNAME | SAM_POS | SAM_MAPQ | SAM_CIGAR | SAM_RNEXT |
                                     SAM_PNEXT | SAM_TLEN | SAM_SEQ | SAM_QUAL;
  if (!with_read_groups) hts_set_opt(handles_->file.get(), CRAM_OPT_REQUIRED_FIELDS, kFieldsWithoutTags);
  forget_other_references(cram_fd_get_header(handles_->file->fp.cram));
  file.load_index(*handles_);
}

RecordCursor::RecordCursor(RecordCursor&&) noexcept = default;
RecordCursor::~RecordCursor() = default;

const bam1_t* RecordCursor::record() const { return handles_->record.get(); }

void RecordCursor::each_unplaced(const std::function<void()>& visit) {
  const hts_idx_t* index = (handles_->index ? handles_->index : file_->handles_->index).get();
  handles_->is_on_cram_record = false;
  handles_->query.reset(sam_itr_queryi(index, HTS_IDX_NOCOOR, 0, 0));
  int status = -1;
  while (handles_->query &&
         (status = sam_itr_next(handles_->file.get(), handles_->query.get(), handles_->record.get())) >= 0) {
    if (handles_->record->core.tid < 0) visit();
  }
  files::require_connection();
  if (status < -1)
    throw Error(Fault::kInput, file_->path(), "its unmapped reads cannot be decoded", "Copy or write the file again");
}

i64 RecordCursor::end() const { return bam_endpos(handles_->record.get()); }
const char* RecordCursor::name() const { return bam_get_qname(handles_->record); }
std::span<const u8> RecordCursor::seq_and_quals() const {
  return {bam_get_seq(handles_->record), bam_get_aux(handles_->record)};
}

std::string_view RecordCursor::read_group() const {
  const u8* tag = bam_aux_get(handles_->record.get(), "RG");
  const char* group = tag == nullptr ? nullptr : bam_aux2Z(tag);
  return group == nullptr ? "" : group;
}

void RecordCursor::seek(Interval interval) {
  interval.range = interval.range.within({0, file_->contigs()[interval.contig].length});
  const bool ends_alike = interval.contig == interval_.contig && interval.range.end == interval_.range.end;
  interval_ = interval;
  read_.pos = 0;
  if (std::exchange(handles_->is_on_cram_record, false) && ends_alike &&
      handles_->recent.go_back(interval.range.begin, handles_->record))
    return;
  handles_->recent.clear(interval.range.begin);
  const hts_idx_t* index = (handles_->index ? handles_->index : file_->handles_->index).get();
  handles_->query.reset(sam_itr_queryi(index, interval_.contig, interval_.range.begin, interval_.range.end));
  files::require_connection();
  handles_->record->core.tid = kNothingRead;
}

bool RecordCursor::advance() {
  if (std::exchange(handles_->is_on_cram_record, false)) handles_->recent.pass(handles_->record);
  int status = 0;
  if (!handles_->recent.take_queued(handles_->record))
    status = handles_->query ? sam_itr_next(handles_->file.get(), handles_->query.get(), handles_->record.get()) : -2;
  if (status >= 0 && handles_->record->core.pos >= read_.pos) {
    copy_fields(handles_->record.get(), read_);
    handles_->is_on_cram_record = file_->is_cram();
    return true;
  }
  files::require_connection();
  if (status == -1) {
    if (handles_->is_cram() || handles_->record->core.tid == kNothingRead) return false;
    // htslib stops at the first record past the interval. If that one is out of order, the next record shows it.
    const auto stop = std::pair(handles_->record->core.tid, handles_->record->core.pos);
    status = bam_read1(handles_->file->fp.bgzf, handles_->record.get());
    files::require_connection();
    const bool goes_on = handles_->record->core.tid == interval_.contig &&
                         (stop.first != interval_.contig || handles_->record->core.pos < stop.second);
    if (status == -1 || (status >= 0 && !goes_on)) return false;
  }
  const std::string region = region_name(file_->contigs()[interval_.contig], interval_.range);
  if (status >= 0) {
    throw Error(Fault::kInput, file_->path(), "its reads are out of order in " + region,
                "Sort it with samtools sort, and index it again");
  }
  throw Error(Fault::kInput, file_->path(), "the reads in " + region + " cannot be decoded",
              handles_->is_cram()
                  ? "Check that the reference is the one it was compressed with, and that the file is whole"
                  : "The file is damaged or its index is stale: copy it again and run samtools index");
}

}  // namespace plait::alignments
