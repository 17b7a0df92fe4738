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
};

BamWriter::BamWriter(const std::string& path, bool with_index, std::span<const Contig> contigs,
                     const std::string& header)
    : output_(path), handles_(std::make_unique<Handles>()) {
  if (!path.ends_with(".bam") || output_.is_direct())
    throw Error(Fault::kUsage, path, "this cannot be an indexed BAM file", "Name a file that ends in .bam");
  if (with_index) index_.emplace(path + (hts::needs_csi(contigs) ? ".csi" : ".bai"));
  std::string text = "@HD\tVN:1.6\tSO:coordinate\n";
  for (const Contig& contig : contigs)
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
  errno = 0;
  if (sam_write1(h.file.get(), h.header.get(), h.record.get()) < 0) output_.fail();
}

void BamWriter::close() {
  errno = 0;
  if (hts_close(handles_->file.release()) != 0) output_.fail();
  output_.sync();
  if (!index_) return;
  const int shift = index_->path().ends_with(".csi") ? hts::kCsiShift : 0;
  if (sam_index_build3(output_.working_path().c_str(), index_->working_path().c_str(), shift, 0) != 0) index_->fail();
  index_->sync();
}

void BamWriter::commit() { files::commit_with_index(output_, index_ ? &*index_ : nullptr, {".bai", ".csi"}); }

}  // namespace plait::alignments
