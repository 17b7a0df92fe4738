#include "src/io/regions/bed_writer.hpp"

#include <spdlog/fmt/fmt.h>

#include <fstream>

#include "plait/error.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/io/vcf/index.hpp"

namespace plait::regions {

BedWriter::BedWriter(const std::string& path, std::span<const Contig> contigs)
    : contigs_(contigs),
      file_(path),
      index_file_(path + (hts::needs_csi(contigs) ? ".csi" : ".tbi")),
      index_(std::make_unique<vcf::TabixIndex>(hts::needs_csi(contigs), 0, nullptr, tbx_conf_bed)) {}

BedWriter::~BedWriter() = default;

void BedWriter::add(Interval interval, std::string_view name) {
  if (interval.contig == row_.contig && interval.range.begin == row_.range.end && name == row_name_) {
    row_.range.end = interval.range.end;
    return;
  }
  end_row();
  row_ = interval;
  row_name_ = name;
}

void BedWriter::end_row() {
  if (row_.range.empty()) return;
  fmt::format_to(std::back_inserter(text_), "{}\t{}\t{}\t{}\n", contigs_[row_.contig].name, row_.range.begin,
                 row_.range.end, row_name_);
  while (text_.size() >= files::kMaxBlockData) write_block();
  if (!index_->add(contigs_[row_.contig].name, row_.range, (size_ << files::kOffsetShift) + text_.size(), 1))
    throw Error(Fault::kInput, file_.path(), "its rows are out of order", "Make its inputs again");
}

void BedWriter::write_block() {
  std::string block;
  files::append_block(std::string_view(text_).substr(0, files::kMaxBlockData), block);
  text_.erase(0, files::kMaxBlockData);
  size_ += block.size();
  errno = 0;
  if (!(std::ofstream(file_.working_path(), std::ios::binary | std::ios::app) << block << std::flush)) file_.fail();
}

void BedWriter::close() {
  end_row();
  if (!text_.empty()) write_block();
  // An empty block marks the end of the file.
  write_block();
  file_.sync();
  index_->save(index_file_);
}

}  // namespace plait::regions
