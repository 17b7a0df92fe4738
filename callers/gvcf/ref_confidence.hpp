#pragma once
// GQ and PL of the homozygous reference genotype between variants, from the reads' alignments as in HaplotypeCaller.
// The equations are in docs/model.md, "Reference confidence".

#include <array>
#include <span>
#include <vector>

#include "plait/detail/types/variant.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::gvcf {

inline constexpr int kOneOfThree = 5;  ///< Phred of 1/3, since an error gives one of three bases

/// The cost per fragment of a genotype with some copies of <NON_REF>. Integers give the same result on every device.
struct AltCopiesCost {
  static constexpr int kScale = 256;

  int agree = 0;  ///< Phred values times kScale
  int against = 0;

  [[nodiscard]] PLAIT_HD int phred(const RefConfidenceCounts& counts) const {
    const i64 sum = (i64{counts.agree} * agree) + (i64{counts.against} * against);
    return static_cast<int>((sum + (kScale / 2)) / kScale) - counts.weight;
  }

  [[nodiscard]] PLAIT_HD int quality(const RefConfidenceCounts& counts) const {
    return clamp_to(phred(counts), 0, kMaxGenotypeQuality);
  }
};

class RefConfidence {
 public:
  static const RefConfidence& of(int ploidy);

  [[nodiscard]] int ploidy() const { return size_of(steps_); }

  /// One copy of <NON_REF> is the most likely alternative, so it sets GQ. GQ 0 is a no-call.
  [[nodiscard]] AltCopiesCost one_copy() const { return steps_.empty() ? AltCopiesCost() : steps_[0]; }
  [[nodiscard]] int quality(const RefConfidenceCounts& counts) const { return one_copy().quality(counts); }

  /// Fills in a call over REF and <NON_REF>. `call` must be new, or come from an earlier use of this function.
  void call(const RefConfidenceCounts& counts, SampleCall& call) const;

  /// The PL of so many copies of an ALT, which is negative if the fragments favour it.
  [[nodiscard]] int phred(const RefConfidenceCounts& counts, int copies) const {
    return steps_[copies - 1].phred(counts);
  }

 private:
  explicit RefConfidence(int ploidy);

  std::vector<AltCopiesCost> steps_;  ///< for 1 to `ploidy` copies
};

/// The fragments of a block that bear on an allele which another sample has.
RefConfidenceCounts counts_for_allele(const RefEvidence& evidence, int depth, bool is_snp);

using BandOfGq = std::array<u8, kMaxGenotypeQuality + 1>;

/// The ranges of GQ within which neighbouring positions share a block.
class GqBands {
 public:
  /// `bounds` are the ascending qualities at which a new band starts; none for GATK's default.
  explicit GqBands(std::vector<int> bounds = {});

  /// Whether a block with this GQ has no position with another.
  [[nodiscard]] bool is_exact(int quality) const {
    return quality == 0 || bounds_[band_of_[quality] + 1] - bounds_[band_of_[quality]] == 1;
  }

  /// From 0 to 100.
  [[nodiscard]] std::span<const int> bounds() const { return bounds_; }
  [[nodiscard]] const BandOfGq& table() const { return band_of_; }

 private:
  std::vector<int> bounds_;
  BandOfGq band_of_{};
};

struct RefCountRequest {
  int segment = 0;
  Range range;  ///< within the contig, and within kReadHalo of the segment
  double contamination = 0;
};

/// A stretch of the contig that no reference block may extend beyond.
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
  RefConfidenceCounts at_min_gq;  ///< at the first position with the lowest GQ
};

/// The block that starts at `counts[0]`. It ends where the GQ band changes, or where no-calls gain or lose coverage
/// or fragments against the reference, which a joint genotyper needs at their own positions.
PLAIT_HD inline RefBlock first_ref_block(std::span<const RefConfidenceCounts> counts, AltCopiesCost one_copy,
                                         const BandOfGq& bands) {
  const auto kind_of = [&](const RefConfidenceCounts& one, int quality) {
    if (quality > 0) return int{bands[quality]};
    if (one.depth == 0) return -1;
    return one_copy.agree > 0 ? -2 - one.weight : -2;
  };
  const RefConfidenceCounts* weakest = counts.data();
  int lowest = one_copy.quality(counts[0]);
  const int kind = kind_of(counts[0], lowest);
  int min_depth = counts[0].depth;
  i64 depths = counts[0].depth;
  int length = 1;
  for (; length < size_of(counts); ++length) {
    const RefConfidenceCounts& one = counts[length];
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
