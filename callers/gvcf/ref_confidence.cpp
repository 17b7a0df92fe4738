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

int RefConfidence::phred_for_allele(const RefEvidence& evidence, int depth, int copies, bool is_snp) const {
  RefConfidenceCounts counts{depth, evidence.agree, evidence.against, evidence.weight};
  // The other fragments may also be poorly mapped or have a poor base, so only a few of them count.
  constexpr int kMostUnsureFragments = 4;
  if (is_snp) counts.agree += std::clamp(depth - evidence.against - evidence.agree, 0, kMostUnsureFragments);
  // A mismatch may have been to any of three bases.
  counts.weight = std::max(counts.weight / 2, counts.weight - (kOneOfThree * counts.against));
  return steps_[copies - 1].phred(counts);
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
