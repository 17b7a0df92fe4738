#include "src/io/vcf/writer.hpp"

#include <filesystem>
#include <future>
#include <span>

#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/vcf/index.hpp"

namespace plait::vcf {

struct VcfWriter::Handles {
  hts::Stream file;
  std::unique_ptr<VcfIndex> index;
};

VcfWriter::VcfWriter(const std::string& path, Indexing indexing)
    : output_(path), indexing_(indexing), handles_(std::make_unique<Handles>()) {
  if (path.ends_with(".vcf.gz") || path.ends_with(".vcf.bgz") || path.ends_with(".gvcf.gz")) {
    format_ = Format::kCompressed;
  } else if (path.ends_with(".bcf")) {
    format_ = Format::kBinary;
  } else if (!path.ends_with(".vcf") && !path.ends_with(".gvcf") && !output_.is_direct()) {
    throw Error(Fault::kUsage, path, "its name does not tell the format", "End it in .vcf, .vcf.gz or .bcf");
  }
}

VcfWriter::~VcfWriter() = default;

void VcfWriter::start(const std::string& header, std::span<const Contig> contigs) {
  // Whatever the format, htslib must be able to read the header.
  const std::string bcf_header = bcf_.emplace(output_.path(), header).header_bytes();
  if (format_ != Format::kBinary) bcf_.reset();
  handles_->file.reset(hopen(output_.working_path().c_str(), "a"));
  if (!handles_->file) output_.fail();
  std::string compressed;
  if (format_ != Format::kText) files::append_blocks(bcf_ ? bcf_header : header, compressed);
  write_bytes(format_ == Format::kText ? header : compressed);
  if (indexing_ != Indexing::kNone && !output_.is_direct()) start_index(contigs);
}

void VcfWriter::start_index(std::span<const Contig> contigs) {
  const std::string& path = output_.path();
  if (format_ == Format::kText) {
    if (indexing_ != Indexing::kAll && !files::exists(path + ".idx")) return;
    index_file_.emplace(path + ".idx");
    handles_->index = std::make_unique<TribbleIndex>(std::filesystem::absolute(path), size_);
    return;
  }
  const bool is_csi = bcf_ || hts::needs_csi(contigs);
  index_file_.emplace(path + (is_csi ? ".csi" : ".tbi"));
  handles_->index = std::make_unique<TabixIndex>(is_csi, size_ << files::kOffsetShift, encoding().bcf);
}

void VcfWriter::write(const PackedVcf& packed) {
  const u64 start = size_ << (format_ == Format::kText ? 0 : files::kOffsetShift);
  // All tiles of a gVCF wait their turn here, and indexing one takes as long as writing it.
  constexpr std::size_t kBytesWorthAThread = std::size_t{256} << 10;
  std::future<void> indexed =
      std::async(packed.bytes.size() < kBytesWorthAThread ? std::launch::deferred : std::launch::async, [&] {
        if (handles_->index) add_to_index(packed, start);
      });
  write_bytes(packed.bytes);
  indexed.get();
}

void VcfWriter::add_to_index(const PackedVcf& packed, u64 start) {
  for (const PackedVcf::Mark& mark : packed.marks) {
    if (handles_->index->add(packed.contigs[mark.contig], mark.range, start + mark.end, mark.records)) continue;
    throw Error(Fault::kInput, output_.path(),
                "the record at " + packed.contigs[mark.contig] + ":" + std::to_string(mark.range.begin + 1) +
                    " cannot be indexed",
                "Check that it lies within its contig");
  }
}

void VcfWriter::write_bytes(std::string_view bytes) {
  errno = 0;
  if (hwrite(handles_->file.get(), bytes.data(), bytes.size()) != std::ssize(bytes)) output_.fail();
  constexpr int kWritebackShift = 25;  // every 32 MiB
  if ((size_ ^ (size_ + bytes.size())) >> kWritebackShift != 0) output_.start_sync();
  size_ += bytes.size();
}

void VcfWriter::close() {
  std::string end_marker;
  if (format_ != Format::kText) files::append_block("", end_marker);
  write_bytes(end_marker);
  if (hclose(handles_->file.release()) != 0) output_.fail();
  output_.sync();
  if (index_file_) handles_->index->save(*index_file_);
}

void VcfWriter::commit() {
  files::commit_with_index(output_, index_file_ ? &*index_file_ : nullptr, {".tbi", ".csi", ".idx"});
}

}  // namespace plait::vcf
