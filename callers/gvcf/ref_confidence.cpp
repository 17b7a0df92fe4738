#include "callers/gvcf/ref_confidence.hpp"

#include <cmath>

namespace plait::gvcf {
namespace {

/// A fragment that supports the reference has at least this Phred confidence in its base and its mapping.
constexpr double kAgreeingReadQuality = 20;

}  // namespace

RefConfidence::RefConfidence(int ploidy) {
  const auto scaled = [](double phred) { return static_cast<int>(std::lround(AltCopiesCost::kScale * phred)); };
  for (int copies = 1; copies <= ploidy; ++copies) {
    const double share = static_cast<double>(copies) / ploidy;
    steps_.push_back({scaled(copies == ploidy ? kAgreeingReadQuality : -10 * std::log10(1 - share)),
                      scaled(-10 * std::log10(share))});
  }
}

const RefConfidence& RefConfidence::of(int ploidy) {
  static const std::vector<RefConfidence> by_ploidy = [] {
    std::vector<RefConfidence> all;
    while (size_of(all) <= kMaxPloidy) all.push_back(RefConfidence(size_of(all)));
    return all;
  }();
  return by_ploidy[ploidy];
}

void RefConfidence::call(const RefConfidenceCounts& counts, SampleCall& call) const {
  call.ploidy = ploidy();
  call.quality = quality(counts);
  call.depth = counts.depth;
  call.allele_depths.resize(2);
  call.allele_depths[0] = counts.agree;
  call.genotype.resize(call.quality > 0 ? ploidy() : 0);
  call.likelihoods.assign(written_ploidy(ploidy()) + 1, 0);
  for (int copies = 1, most = 0; copies <= ploidy(); ++copies) {
    most = std::max(most, steps_[copies - 1].phred(counts));
    call.likelihoods[copies] = call.quality > 0 ? most : 0;
  }
}

RefConfidenceCounts counts_for_allele(const RefEvidence& evidence, int depth, bool is_snp) {
  // With two fragments and a tenth of the depth, the allele would have been a candidate and have a record. Any more
  // fragments than that show something else, such as the soft clips of a neighbouring insertion.
  constexpr int kDepthPerHiddenFragment = 10;
  const int against = std::min(evidence.against, std::max(1, (depth - 1) / kDepthPerHiddenFragment));
  const int weight = against == 0 ? 0 : static_cast<int>(i64{evidence.weight} * against / evidence.against);
  // A fragment that cannot rule out an indel may still rule out a SNP. It may also be poorly mapped, so only a few
  // count.
  constexpr int kMostUnsureFragments = 4;
  const int unsure = is_snp ? std::clamp(depth - evidence.against - evidence.agree, 0, kMostUnsureFragments) : 0;
  // A mismatch may have been to any of three bases.
  return {depth, evidence.agree + unsure, against, std::max(weight / 2, weight - (kOneOfThree * against))};
}

GqBands::GqBands(std::vector<int> bounds) : bounds_(std::move(bounds)) {
  if (bounds_.empty()) {
    constexpr int kLastSingleGqBand = 60;
    for (int bound = 1; bound <= kLastSingleGqBand; ++bound) bounds_.push_back(bound);
    bounds_.insert(bounds_.end(), {70, 80, 90, 99});
  }
  bounds_.insert(bounds_.begin(), 0);
  if (bounds_.back() <= kMaxGenotypeQuality) bounds_.push_back(kMaxGenotypeQuality + 1);
  for (int quality = 0, band = 0; quality <= kMaxGenotypeQuality; ++quality) {
    if (quality == bounds_[band + 1]) ++band;
    band_of_[quality] = band;
  }
}

}  // namespace plait::gvcf
