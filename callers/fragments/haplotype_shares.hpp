#pragma once

#include <array>

#include "callers/fragments/fragments.hpp"

namespace plait::fragments {

/// Estimates each haplotype's share of the fragments, whatever the ploidy. It reuses its memory from window to window.
class HaplotypeShares {
 public:
  /// There must be a fragment.
  void estimate(const Fragments& fragments);

  [[nodiscard]] double of(int haplotype) const { return shares_[haplotype]; }
  /// A column of each fragment's likelihood on the mixture of all haplotypes.
  [[nodiscard]] const double* on_all() const { return columns_[0]; }

 private:
  std::array<double, kMaxHaplotypes> shares_{};
  Columns columns_;
};

}  // namespace plait::fragments
