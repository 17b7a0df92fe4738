#pragma once
// How sure it is that a sample has the reference where no window has a site. docs/model.md gives the model.

#include <array>
#include <span>
#include <vector>

#include "plait/detail/types/variant.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::gvcf {

/// What each fragment costs a genotype with some copies of another allele. Whole numbers are the same on every machine.
struct AltCopiesCost {
  static constexpr int kScale = 256;

  int agree = 0;  ///< Phred values times kScale
  int against = 0;

  [[nodiscard]] PLAIT_HD int phred(const RefConfidenceCounts& seen) const {
    const i64 sum = (i64{seen.agree} * agree) + (i64{seen.against} * against);
    return static_cast<int>((sum + (kScale / 2)) / kScale) - seen.weight;
  }

  [[nodiscard]] PLAIT_HD int quality(const RefConfidenceCounts& seen) const {
    return clamp_to(phred(seen), 0, kMaxGenotypeQuality);
  }
};

class RefConfidence {
 public:
  static const RefConfidence& of(int ploidy);

  [[nodiscard]] int ploidy() const { return size_of(steps_); }

  /// One copy of another allele is the likeliest way to differ, and sets the quality. At 0 there is no call.
  [[nodiscard]] AltCopiesCost one_copy() const { return steps_.empty() ? AltCopiesCost() : steps_[0]; }
  [[nodiscard]] int quality(const RefConfidenceCounts& seen) const { return one_copy().quality(seen); }

  /// A call over the reference and kNonRefAllele. Its depths are those of the two. `call` is new, or was made here.
  void call(const RefConfidenceCounts& seen, SampleCall& call) const;

 private:
  explicit RefConfidence(int ploidy);

  std::vector<AltCopiesCost> steps_;  ///< for 1 to `ploidy` copies
};

using BandOfGq = std::array<u8, kMaxGenotypeQuality + 1>;

/// The ranges of GQ within which neighbouring positions share a block.
class GqBands {
 public:
  /// `bounds` are the ascending qualities at which a new band starts; none for GATK's default.
  explicit GqBands(std::vector<int> bounds = {});

  /// From 0 to 100.
  [[nodiscard]] std::span<const int> bounds() const { return bounds_; }
  [[nodiscard]] const BandOfGq& table() const { return band_of_; }

 private:
  std::vector<int> bounds_;
  BandOfGq band_of_{};
};

struct RefCountRequest {
  int segment = 0;
  int sample = 0;
  Range range;  ///< within the contig, and within kReadHalo of the segment
  double contamination = 0;
};

/// A stretch whose ends are ends of reference blocks.
struct RefBlockSpan {
  Range range;
  AltCopiesCost one_copy;
};

struct RefBlockRequest {
  int segment = 0;
  std::span<const RefBlockSpan> spans;  ///< sorted, disjoint, and at least one
  BandOfGq bands{};
  bool each_base = false;
  double contamination = 0;
};

struct RefBlock {
  int length = 0;
  int mean_depth = 0;
  int min_depth = 0;
  RefConfidenceCounts weakest;  ///< at the first position with the lowest quality
};

/// The block that starts at the first of `seen`. Positions without reads, those without a call and each band stay
/// apart.
PLAIT_HD inline RefBlock first_ref_block(std::span<const RefConfidenceCounts> seen, AltCopiesCost one_copy,
                                         const BandOfGq& bands) {
  const auto kind_of = [&](const RefConfidenceCounts& one, int quality) {
    if (quality > 0) return int{bands[quality]};
    return one.depth > 0 ? -1 : -2;
  };
  const RefConfidenceCounts* weakest = seen.data();
  int lowest = one_copy.quality(seen[0]);
  const int kind = kind_of(seen[0], lowest);
  int min_depth = seen[0].depth;
  i64 depths = seen[0].depth;
  int length = 1;
  for (; length < size_of(seen); ++length) {
    const RefConfidenceCounts& one = seen[length];
    const int quality = one_copy.quality(one);
    if (kind_of(one, quality) != kind) break;
    weakest = quality < lowest ? &one : weakest;
    lowest = min_of(lowest, quality);
    min_depth = min_of(min_depth, one.depth);
    depths += one.depth;
  }
  return {length, static_cast<int>((depths + (length / 2)) / length), min_depth, *weakest};
}

}  // namespace plait::gvcf
