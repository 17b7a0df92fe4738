#pragma once

#include "plait/detail/base/bases.hpp"

namespace plait::graph {

/// The haplotype ref[0, left) + bases + ref[right, end). A tandem duplication has `right < left`.
struct Branch {
  Bases ref;
  int left = 0;
  int right = 0;
  Bases bases;

  [[nodiscard]] PLAIT_HD int length() const { return left + size_of(bases) + size_of(ref) - right; }

  PLAIT_HD u8 operator[](int index) const {
    if (index < left) return ref[index];
    index -= left;
    return index < size_of(bases) ? bases[index] : ref[right + index - size_of(bases)];
  }
};

}  // namespace plait::graph
