#pragma once
// How sure it is that a sample has the reference where no window has a site. docs/model.md gives the model.

#include <array>
#include <span>
#include <vector>

#include "plait/detail/variant.hpp"
#include "plait/detail/window.hpp"

namespace plait {

inline constexpr int kMaxGenotypeQuality = 99;

/// Phred values of likelihoods, in whole numbers so that they are the same on every machine.
class ReferenceOdds {
 public:
  explicit ReferenceOdds(int ploidy);

  [[nodiscard]] int ploidy() const { return size_of(steps_); }

  /// Against one copy of another allele, the likeliest way to differ. At 0 there is no call.
  [[nodiscard]] int quality(const Witnesses& seen) const {
    return steps_.empty() ? 0 : clamp_to(phred(seen, steps_[0]), 0, kMaxGenotypeQuality);
  }

  /// A call over the reference and kOtherAllele. Its depths are those of the two.
  void call(const Witnesses& seen, SampleCall& call) const;

 private:
  static constexpr int kScale = 256;

  /// What each fragment costs a genotype with some copies of the other allele, times kScale.
  struct Step {
    int agree;
    int against;
  };

  static int phred(const Witnesses& seen, Step step) {
    const i64 sum = (i64{seen.agree} * step.agree) + (i64{seen.against} * step.against);
    return static_cast<int>((sum + (kScale / 2)) / kScale) - seen.weight;
  }

  std::vector<Step> steps_;  ///< for 1 to `ploidy` copies
};

/// The ranges of GQ within which neighbouring positions share a block.
class QualityBands {
 public:
  /// `bounds` are the ascending qualities at which a new band starts; none for GATK's default.
  explicit QualityBands(std::vector<int> bounds = {});

  /// From 0 to 100.
  [[nodiscard]] std::span<const int> bounds() const { return bounds_; }
  [[nodiscard]] int of(int quality) const { return band_of_[quality]; }

 private:
  std::vector<int> bounds_;
  std::array<u8, kMaxGenotypeQuality + 1> band_of_{};
};

struct ReferenceBlock {
  int length = 0;
  int mean_depth = 0;
  int min_depth = 0;
  Witnesses weakest;  ///< at the first position with the lowest quality
};

/// The block that starts at the first of `seen`. Positions without reads, those without a call and each band stay
/// apart.
ReferenceBlock first_block(std::span<const Witnesses> seen, const ReferenceOdds& odds, const QualityBands& bands);

}  // namespace plait
