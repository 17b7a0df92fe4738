#pragma once

#include <array>

#include "callers/model/error_model.hpp"
#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::model {

/// Tells which of a window's haplotypes a polymerase makes of another. It compares their bases, since a slip beside a
/// SNP may be spelt with quite other events. It keeps its working memory from window to window.
class LocusStutter {
 public:
  /// `window` must outlive the calls below.
  void start(const ScoredWindow& window);

  /// The share of the sample's reads of haplotype `from` that the model expects to show `to`. It is 0 unless the two
  /// differ by whole units of one repeat.
  double expected_share(const ErrorModel& model, int sample, int from, int to);

 private:
  Bases bases_of(int haplotype);

  const ScoredWindow* window_ = nullptr;
  u64 spelt_ = 0;  ///< the haplotypes that `bases_` has
  std::array<Buffer<u8>, kMaxHaplotypes> bases_;
};

}  // namespace plait::model
