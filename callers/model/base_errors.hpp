#pragma once
// How often a sample's reads show a wrong base, by strand and context. Only calls at low fractions use this.

#include <array>
#include <optional>

#include "plait/detail/base/phred.hpp"
#include "plait/detail/types/read.hpp"

namespace plait::model {

/// Only bases of this quality are counted, both in learning and in calling.
inline constexpr int kMinCountedQuality = 20;
/// A context is the two bases that a read has before the site, the true base and the wrong one, as they were sequenced.
inline constexpr int kErrorContexts = 256;
inline constexpr int kMaxErrorPhred = 60;
inline constexpr int kMaxErrorShape = 20;

/// The context in which reads of one strand show `base` at `pos`. An N before the site counts as A.
inline int error_context(RefView ref, int pos, u8 base, bool reverse) {
  const auto as_read = [&](u8 code) { return reverse ? 3 - code : code; };
  int context = 0;
  for (int back = 2; back >= 0; --back) {
    const int at = reverse ? pos + back : pos - back;
    context = (4 * context) + (ref.range().contains(at) && ref[at] != kN ? as_read(ref[at]) : 0);
  }
  return (4 * context) + as_read(base);
}

struct BaseErrors {
  std::array<u8, kErrorContexts> phreds{};
  /// The sites of one context have rates from a gamma distribution with this shape. At 1 they differ most.
  int shape = 1;

  /// For a sample that was not measured: one wrong base of each kind in a thousand, which few runs exceed.
  static BaseErrors usual() {
    constexpr u8 kUsualPhred = 30;
    BaseErrors errors;
    errors.phreds.fill(kUsualPhred);
    return errors;
  }

  [[nodiscard]] double rate(RefView ref, int pos, u8 base, bool reverse) const {
    return probability_of(phreds[error_context(ref, pos, base, reverse)]);
  }

  friend bool operator==(const BaseErrors&, const BaseErrors&) = default;
};

}  // namespace plait::model
