#pragma once

#include "callers/device/device.hpp"
#include "src/io/alignments/alignment_file.hpp"

namespace plait::engine {

/// An alignments::FileScanner on a device, for indexing a BAM file.
std::optional<std::vector<alignments::RecordGroup>> scan_chunk(device::Device& device,
                                                               const alignments::AlignmentFile& file,
                                                               alignments::AlignmentFile::Chunk chunk);

}  // namespace plait::engine
