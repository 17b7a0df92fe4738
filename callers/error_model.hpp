#pragma once
// How often reads slip, and how often genomes vary, by repeat context. docs/model.md gives the curves.

#include <span>

#include "callers/repeats.hpp"

namespace plait {

/// Phred values for a gap that starts at one base.
struct GapQuality {
  u8 open = 0;
  u8 extend = 0;
};

class ErrorModel {
 public:
  ErrorModel();

  [[nodiscard]] GapQuality gap_quality(Repeat repeat) const;

  /// For each base of `ref`, the gap values of the most slippery repeat that it lies in.
  void gap_profile(Bases ref, std::span<GapQuality> profile) const;

  /// Brings a read's base qualities into the trusted range. Returns the likelihood that the read comes from none of
  /// the haplotypes: a fixed factor under what those qualities predict for it on its own.
  [[nodiscard]] double calibrate(std::span<u8> quals) const;

  /// log10 of the chance that a sample has one copy of the event.
  [[nodiscard]] double log10_prior(const Event& event, Bases ref) const;

 private:
  static constexpr int kLongest = 48;
  template <class T>
  using ByRepeat = std::array<std::array<T, kLongest + 1>, kMaxRepeatPeriod>;

  std::array<double, 256> typical_log10s_{};  ///< by quality, the mean log10 of a base's emission
  ByRepeat<GapQuality> gaps_;
  ByRepeat<double> indel_prior_phreds_{};
};

}  // namespace plait
