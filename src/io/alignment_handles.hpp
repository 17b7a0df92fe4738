#pragma once

#include "src/io/alignment_file.hpp"
#include "src/io/hts_handles.hpp"

namespace plait {

struct AlignmentFile::Handles {
  /// Opens a whole BAM or CRAM file and reads its header.
  explicit Handles(const std::string& path);

  void load_index(const AlignmentFile& of);
  [[nodiscard]] bool is_cram() const { return hts_get_format(file.get())->format == cram; }

  hts::File file;
  hts::SamHeader header;
  hts::Index index;  ///< a BAM's serves every handle on the file, a CRAM's only this one
};

}  // namespace plait
