#pragma once

#include <string>

#include "plait/detail/base/portable.hpp"

namespace plait {

struct Contig {
  std::string name;
  int length = 0;
};

struct Interval {
  int contig = 0;
  Range range;

  friend bool operator==(const Interval&, const Interval&) = default;
};

/// Formats a region as samtools does, 1-based and inclusive.
inline std::string region_name(const Contig& contig, Range range) {
  return contig.name + ":" + std::to_string(range.begin + 1) + "-" + std::to_string(range.end);
}

}  // namespace plait
