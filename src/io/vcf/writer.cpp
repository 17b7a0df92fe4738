#include "src/io/vcf/writer.hpp"

#include <algorithm>
#include <filesystem>
#include <span>

#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/text/fields.hpp"

namespace plait {
namespace {

bool fits_tabix_index(const bcf_hdr_t* header) {
  const std::span contigs(header->id[BCF_DT_CTG], header->n[BCF_DT_CTG]);
  return std::ranges::all_of(contigs,
                             [](const bcf_idpair_t& contig) { return contig.val->info[0] < hts::kSmallIndexLimit; });
}

}  // namespace

struct VcfWriter::Handles {
  hts::Stream text_file;
  hts::File binary_file;
  hts::VcfHeader header{bcf_hdr_init("r")};
  hts::VcfRecord record{bcf_init()};
  hts::Text text;
};

VcfWriter::VcfWriter(const std::string& path, int threads, Indexing indexing)
    : output_(path), indexing_(indexing), threads_(std::min(threads / 2, 4)), handles_(std::make_unique<Handles>()) {
  if (path.ends_with(".vcf.gz") || path.ends_with(".vcf.bgz") || path.ends_with(".gvcf.gz")) {
    format_ = Format::kCompressed;
  } else if (path.ends_with(".bcf")) {
    format_ = Format::kBinary;
  } else if (!path.ends_with(".vcf") && !path.ends_with(".gvcf") && !output_.is_direct()) {
    throw Error(Fault::kUsage, path, "its name does not tell the format", "End it in .vcf, .vcf.gz or .bcf");
  }
}

VcfWriter::~VcfWriter() = default;

void VcfWriter::start(const std::string& header) {
  Handles& h = *handles_;
  if (!h.header || !h.record) throw std::bad_alloc();
  if (bcf_hdr_parse(h.header.get(), h.text.assign(header)->s) != 0) {
    throw Error(Fault::kInput, output_.path(), "a contig or sample name cannot stand in a VCF header",
                "Rename it in the reads");
  }
  if (format_ == Format::kBinary) {
    h.binary_file.reset(hts_open(output_.working_path().c_str(), "wb3"));
    if (!h.binary_file || (threads_ > 1 && hts_set_threads(h.binary_file.get(), threads_) != 0) ||
        bcf_hdr_write(h.binary_file.get(), h.header.get()) != 0) {
      output_.fail();
    }
  } else {
    h.text_file.reset(hopen(output_.working_path().c_str(), "a"));
    if (!h.text_file) output_.fail();
    write_bytes(pack(header).bytes);
  }
  if (indexing_ != Indexing::kNone && !output_.is_direct()) start_index();
}

void VcfWriter::start_index() {
  const std::string& path = output_.path();
  if (format_ == Format::kText) {
    if (std::error_code ignored; indexing_ != Indexing::kAll && !std::filesystem::exists(path + ".idx", ignored))
      return;
    index_file_.emplace(path + ".idx");
    index_ = make_tribble_index(std::filesystem::absolute(path), size_);
    return;
  }
  const bool large = format_ == Format::kBinary || !fits_tabix_index(handles_->header.get());
  index_file_.emplace(path + (large ? ".csi" : ".tbi"));
  if (compresses()) index_ = make_tabix_index(large, size_ << blocks::kOffsetShift);
}

PackedVcf VcfWriter::pack(std::string_view lines) const {
  VcfPacker packer(compresses());
  packer.add_text(lines);
  return packer.take();
}

void VcfWriter::write(const PackedVcf& packed) {
  if (format_ == Format::kBinary) {
    unwritten_ += packed.bytes;
    const std::size_t whole = unwritten_.rfind('\n') + 1;
    write_binary(std::string_view(unwritten_).substr(0, whole));
    unwritten_.erase(0, whole);
    return;
  }
  const u64 start = size_ << (compresses() ? blocks::kOffsetShift : 0);
  write_bytes(packed.bytes);
  for (const PackedVcf::Mark& mark : packed.marks) {
    if (!index_ || index_->add(packed.contigs[mark.contig], mark.range, start + mark.end, mark.records)) continue;
    throw Error(Fault::kInput, output_.path(),
                "the record at " + packed.contigs[mark.contig] + ":" + std::to_string(mark.range.begin + 1) +
                    " cannot be indexed",
                "Check that it lies within its contig");
  }
}

void VcfWriter::write_bytes(std::string_view bytes) {
  errno = 0;
  if (hwrite(handles_->text_file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) output_.fail();
  constexpr int kWritebackShift = 25;
  if ((size_ ^ (size_ + bytes.size())) >> kWritebackShift != 0) output_.start_sync();
  size_ += bytes.size();
}

void VcfWriter::write_binary(std::string_view lines) {
  Handles& h = *handles_;
  while (!lines.empty()) {
    const std::string_view line = take_field(lines, '\n');
    if (vcf_parse(h.text.assign(line), h.header.get(), h.record.get()) != 0 || h.record->errcode != 0) {
      throw Error(Fault::kInput, output_.path(),
                  "BCF cannot hold a record that its header does not describe: " + std::string(line),
                  "Write .vcf.gz instead");
    }
    errno = 0;
    if (bcf_write(h.binary_file.get(), h.header.get(), h.record.get()) != 0) output_.fail();
  }
}

void VcfWriter::close() {
  if (compresses()) {
    std::string end;
    blocks::append_block("", end);
    write_bytes(end);
  }
  errno = 0;
  Handles& h = *handles_;
  if ((h.binary_file ? hts_close(h.binary_file.release()) : hclose(h.text_file.release())) != 0) output_.fail();
  output_.sync();
  if (!index_file_) return;
  if (index_) {
    index_->save(*index_file_);
    return;
  }
  if (bcf_index_build3(output_.working_path().c_str(), index_file_->working_path().c_str(), hts::kCsiShift, threads_) !=
      0)
    index_file_->fail();
  index_file_->sync();
}

void VcfWriter::commit() {
  commit_with_index(output_, index_file_ ? &*index_file_ : nullptr, {".tbi", ".csi", ".idx"});
}

}  // namespace plait
