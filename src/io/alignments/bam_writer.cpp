#include "src/io/alignments/bam_writer.hpp"

#include <stdexcept>

#include "plait/error.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::alignments {

struct BamWriter::Handles {
  hts::File file;
  hts::SamHeader header;
  hts::SamRecord record{bam_init1()};
  hts::Text text;
  int threads = 0;
};

BamWriter::BamWriter(const std::string& path, bool with_index, std::span<const Contig> contigs,
                     const std::string& header)
    : output_(path), handles_(std::make_unique<Handles>()) {
  if (!path.ends_with(".bam") || output_.is_direct())
    throw Error(Fault::kUsage, path, "this cannot be an indexed BAM file", "Name a file that ends in .bam");
  if (with_index) index_.emplace(path + (hts::needs_csi(contigs) ? ".csi" : ".bai"));
  std::string text = "@HD\tVN:1.6\tSO:coordinate\n";
  for (const Contig& contig : contigs.first(header.starts_with("@SQ") ? 0 : contigs.size()))
    text += "@SQ\tSN:" + contig.name + "\tLN:" + std::to_string(contig.length) + "\n";
  text += header;
  Handles& h = *handles_;
  h.header.reset(sam_hdr_parse(text.size(), text.c_str()));
  h.file.reset(hts_open(output_.working_path().c_str(), "wb"));
  if (!h.header || !h.record || !h.file || sam_hdr_write(h.file.get(), h.header.get()) != 0) output_.fail();
}

BamWriter::~BamWriter() = default;

void BamWriter::write(std::string_view line) {
  Handles& h = *handles_;
  if (sam_parse1(h.text.assign(line), h.header.get(), h.record.get()) < 0)
    throw std::logic_error("a read cannot be encoded as BAM: " + std::string(line));
  write_record();
}

void BamWriter::copy(const RecordCursor& cursor, std::optional<HaplotypeTag> tag) {
  bam1_t* record = handles_->record.get();
  if (bam_copy1(record, cursor.record()) == nullptr) throw std::bad_alloc();
  for (const char* name : {"HP", "PS", "PC"}) {
    if (u8* old = bam_aux_get(record, name); old != nullptr && bam_aux_del(record, old) != 0) output_.fail();
  }
  if (tag &&
      (bam_aux_update_int(record, "HP", tag->haplotype) != 0 || bam_aux_update_int(record, "PS", tag->phase_set) != 0))
    throw Error(Fault::kInput, cursor.name(), "the tags of this read are damaged", "Copy or write its file again");
  write_record();
}

void BamWriter::copy_unplaced(RecordCursor& cursor) {
  cursor.each_unplaced([&] { copy(cursor, {}); });
}

void BamWriter::compress_on(int threads) {
  handles_->threads = threads > 1 ? threads : 0;
  if (threads > 1 && hts_set_threads(handles_->file.get(), threads) != 0) output_.fail();
}

void BamWriter::write_record() {
  errno = 0;
  if (sam_write1(handles_->file.get(), handles_->header.get(), handles_->record.get()) < 0) output_.fail();
}

void BamWriter::close() {
  errno = 0;
  if (hts_close(handles_->file.release()) != 0) output_.fail();
  output_.sync();
  if (!index_) return;
  const int shift = index_->path().ends_with(".csi") ? hts::kCsiShift : 0;
  if (sam_index_build3(output_.working_path().c_str(), index_->working_path().c_str(), shift, handles_->threads) != 0)
    index_->fail();
  index_->sync();
}

void BamWriter::commit() { files::commit_with_index(output_, index_ ? &*index_ : nullptr, {".bai", ".csi"}); }

}  // namespace plait::alignments
