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
  /// `window` must outlive the calls below.
  void start(const ScoredWindow& window);

  /// The expected fraction of the sample's reads from haplotype `from` that show `to`. It is 0 unless the two differ by
  /// whole units of one repeat.
  double expected_fraction(const ErrorModel& model, int sample, int from, int to);

 private:
  Bases bases_of(int haplotype);

  const ScoredWindow* window_ = nullptr;
  u64 built_ = 0;  ///< a mask of the haplotypes whose `bases_` are filled in
  std::array<Buffer<u8>, kMaxHaplotypes> bases_;
};

}  // namespace plait::model
