#pragma once

#include <array>

#include "callers/model/error_model.hpp"
#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::model {

/// Finds which of a window's haplotypes can arise from another by stutter. It compares their bases, since stutter next
/// to a SNP may be represented by quite different events. It reuses its memory from window to window.
class LocusStutter {
 public:
  /// `window` must outlive the calls below, which must all be for one model and sample.
  void start(const ScoredWindow& window);

  /// The expected fraction of the sample's reads from haplotype `from` that show `to`. It is 0 unless the two differ by
  /// whole units of one repeat.
  double expected_fraction(const ErrorModel& model, int sample, int from, int to);

 private:
  Bases bases_of(int haplotype);
  /// The same as `expected_fraction`, for haplotypes whose lengths differ.
  double compare(const ErrorModel& model, int sample, int from, int to);

  const ScoredWindow* window_ = nullptr;
  std::array<int, kMaxHaplotypes> gains_{};     ///< the bases by which each haplotype is longer than the reference
  std::array<u64, kMaxHaplotypes> compared_{};  ///< by `from`, a mask of the haplotypes in `fractions_`
  std::array<std::array<double, kMaxHaplotypes>, kMaxHaplotypes> fractions_{};
  u64 built_ = 0;  ///< a mask of the haplotypes whose `bases_` are filled in
  std::array<Buffer<u8>, kMaxHaplotypes> bases_;
};

}  // namespace plait::model
