#include <htslib/cram.h>

#include <utility>

#include "plait/error.hpp"
#include "src/io/alignments/record_cursor.hpp"

namespace plait {
namespace {

constexpr int kNothingRead = -2;

/// For a contig that the FASTA file lacks, htslib would follow these tags to a cache, another file or a server.
void forget_other_references(sam_hdr_t* header) {
  for (int contig = 0; contig < sam_hdr_nref(header); ++contig) {
    const std::string name = sam_hdr_tid2name(header, contig);
    for (const char* tag : {"M5", "UR"}) sam_hdr_remove_tag_id(header, "SQ", "SN", name.c_str(), tag);
  }
}

}  // namespace

RecordCursor::RecordCursor(const AlignmentFile& file, const std::string& reference_path)
    : file_(&file), own_(file.readable_path_, file.path()) {
  if (!record_) throw std::bad_alloc();
  if (!is_cram()) return;
  if (hts_set_fai_filename(own_.file.get(), reference_path.c_str()) != 0 ||
      hts_set_opt(own_.file.get(), CRAM_OPT_DECODE_MD, 0) != 0) {
    throw Error(Fault::kInput, file.path(), "it cannot be decoded with " + reference_path,
                "Give the FASTA file that it was compressed with");
  }
  forget_other_references(cram_fd_get_header(own_.file->fp.cram));
  file.load_index(own_);
}

void RecordCursor::seek(Interval interval) {
  interval_ = {interval.contig, interval.range.within({0, file_->contigs()[interval.contig].length})};
  const hts_idx_t* index = (own_.index ? own_.index : file_->handles_->index).get();
  query_.reset(sam_itr_queryi(index, interval_.contig, interval_.range.begin, interval_.range.end));
  require_connection();
  previous_ = 0;
  record_->core.tid = kNothingRead;
}

bool RecordCursor::advance() {
  int status = query_ ? sam_itr_next(own_.file.get(), query_.get(), record_.get()) : -2;
  if (status >= 0 && record_->core.pos >= std::exchange(previous_, record_->core.pos)) return true;
  require_connection();
  if (status == -1) {
    if (is_cram() || record_->core.tid == kNothingRead) return false;
    // htslib stops at the first record past the interval. If that one is out of place, the next tells.
    const auto stop = std::pair(record_->core.tid, record_->core.pos);
    status = bam_read1(own_.file->fp.bgzf, record_.get());
    require_connection();
    const bool goes_on =
        record_->core.tid == interval_.contig && (stop.first != interval_.contig || record_->core.pos < stop.second);
    if (status == -1 || (status >= 0 && !goes_on)) return false;
  }
  const std::string region = region_name(file_->contigs()[interval_.contig], interval_.range);
  if (status >= 0) {
    throw Error(Fault::kInput, file_->path(), "its reads are out of order in " + region,
                "Sort it with samtools sort, and index it again");
  }
  throw Error(Fault::kInput, file_->path(), "the reads in " + region + " cannot be decoded",
              is_cram() ? "Check that the reference is the one it was compressed with, and that the file is whole"
                        : "The file is damaged or its index is stale: copy it again and run samtools index");
}

}  // namespace plait
