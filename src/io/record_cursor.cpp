#include <utility>

#include "plait/error.hpp"
#include "src/io/cursor_handles.hpp"

namespace plait {

RecordCursor::RecordCursor(const AlignmentFile& file, const std::string& reference_path)
    : file_(&file), own_(file.path()) {
  if (!record_) throw std::bad_alloc();
  if (!is_cram()) return;
  if (hts_set_fai_filename(own_.file.get(), reference_path.c_str()) != 0 ||
      hts_set_opt(own_.file.get(), CRAM_OPT_DECODE_MD, 0) != 0) {
    throw Error(Fault::kInput, file.path(), "it cannot be decoded with " + reference_path,
                "Give the FASTA file that it was compressed with");
  }
  own_.load_index(file);
}

void RecordCursor::seek(Interval interval) {
  interval_ = {interval.contig, interval.range.within({0, file_->contigs()[interval.contig].length})};
  const hts_idx_t* index = (own_.index ? own_.index : file_->handles_->index).get();
  query_.reset(sam_itr_queryi(index, interval_.contig, interval_.range.begin, interval_.range.end));
  previous_ = 0;
}

bool RecordCursor::advance() {
  const int status = query_ ? sam_itr_next(own_.file.get(), query_.get(), record_.get()) : -2;
  if (status == -1) return false;
  if (status >= 0 && record_->core.pos >= std::exchange(previous_, record_->core.pos)) return true;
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
