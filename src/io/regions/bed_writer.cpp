#include "src/io/regions/bed_writer.hpp"

#include <htslib/tbx.h>
#include <spdlog/fmt/fmt.h>

#include <fstream>

#include "src/io/files/bgzf.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::regions {

BedWriter::BedWriter(const std::string& path, std::span<const Contig> contigs)
    : contigs_(contigs), file_(path), index_(path + (hts::needs_csi(contigs) ? ".csi" : ".tbi")) {}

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
}

void BedWriter::write_block() {
  std::string block;
  files::append_block(std::string_view(text_).substr(0, files::kMaxBlockData), block);
  text_.erase(0, files::kMaxBlockData);
  errno = 0;
  if (!(std::ofstream(file_.working_path(), std::ios::binary | std::ios::app) << block << std::flush)) file_.fail();
}

void BedWriter::close() {
  end_row();
  if (!text_.empty()) write_block();
  // An empty block marks the end of the file.
  write_block();
  file_.sync();
  const int min_shift = index_.path().ends_with(".csi") ? hts::kCsiShift : 0;
  if (tbx_index_build2(file_.working_path().c_str(), index_.working_path().c_str(), min_shift, &tbx_conf_bed) != 0)
    index_.fail();
  index_.sync();
}

}  // namespace plait::regions
