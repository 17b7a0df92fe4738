#pragma once

#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::recall {

struct Patch {
  std::span<const Interval> regions;
  std::span<const Contig> contigs;
  std::string command_line;
  /// Header lines that the new records need. One with an ID that the old header has is not added, but widens that
  /// definition if the two differ.
  std::string needed_lines;
};

/// The old header with the needed lines, and one that tells of the patch.
std::string patched_header(const vcf::VcfReader& old, const Patch& patch);

}  // namespace plait::recall
