#include "callers/reference_confidence.hpp"

#include <cmath>

namespace plait {
namespace {

/// A fragment that agrees is at least this sure of its base and its place.
constexpr double kWitnessQuality = 20;

}  // namespace

ReferenceOdds::ReferenceOdds(int ploidy) {
  const auto scaled = [](double phred) { return static_cast<int>(std::lround(kScale * phred)); };
  for (int copies = 1; copies <= ploidy; ++copies) {
    const double share = static_cast<double>(copies) / ploidy;
    steps_.push_back(
        {scaled(copies == ploidy ? kWitnessQuality : -10 * std::log10(1 - share)), scaled(-10 * std::log10(share))});
  }
}

void ReferenceOdds::call(const Witnesses& seen, SampleCall& call) const {
  call.ploidy = ploidy();
  call.quality = quality(seen);
  call.depth = seen.depth;
  call.allele_depths.assign({seen.agree, 0});
  call.genotype.assign(call.quality > 0 ? ploidy() : 0, 0);
  call.likelihoods.assign(ploidy() + 1, 0);
  for (int copies = 1; copies <= ploidy() && call.quality > 0; ++copies)
    call.likelihoods[copies] = std::max(call.likelihoods[copies - 1], phred(seen, steps_[copies - 1]));
}

QualityBands::QualityBands(std::vector<int> bounds) : bounds_(std::move(bounds)) {
  if (bounds_.empty()) {
    for (int bound = 1; bound <= 60; ++bound) bounds_.push_back(bound);
    bounds_.insert(bounds_.end(), {70, 80, 90, 99});
  }
  bounds_.insert(bounds_.begin(), 0);
  if (bounds_.back() <= kMaxGenotypeQuality) bounds_.push_back(kMaxGenotypeQuality + 1);
  for (int quality = 0, band = 0; quality <= kMaxGenotypeQuality; ++quality) {
    if (quality == bounds_[band + 1]) ++band;
    band_of_[quality] = band;
  }
}

ReferenceBlock first_block(std::span<const Witnesses> seen, const ReferenceOdds& odds, const QualityBands& bands) {
  const auto kind_of = [&](const Witnesses& one, int quality) {
    if (quality > 0) return bands.of(quality);
    return one.depth > 0 ? -1 : -2;
  };
  ReferenceBlock block{0, 0, seen[0].depth, seen[0]};
  int lowest = odds.quality(seen[0]);
  const int kind = kind_of(seen[0], lowest);
  i64 depths = 0;
  for (const Witnesses& one : seen) {
    const int quality = odds.quality(one);
    if (block.length > 0 && kind_of(one, quality) != kind) break;
    if (quality < lowest) block.weakest = one;
    lowest = std::min(lowest, quality);
    block.min_depth = std::min(block.min_depth, one.depth);
    depths += one.depth;
    ++block.length;
  }
  block.mean_depth = static_cast<int>((depths + (block.length / 2)) / std::max(1, block.length));
  return block;
}

}  // namespace plait
