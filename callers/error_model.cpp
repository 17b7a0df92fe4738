#include "callers/error_model.hpp"

#include <algorithm>
#include <cmath>

namespace plait {

ErrorModel::ErrorModel(LearntModel learnt, Heterozygosity heterozygosity)
    : learnt_(std::move(learnt)),
      snp_heterozygosity_(heterozygosity.snp),
      log10_indel_scale_(std::log10(heterozygosity.indel / Heterozygosity().indel)) {
  for (int quality = kMinBaseQuality; quality <= kMaxBaseQuality; ++quality) {
    const double error = std::pow(10.0, -quality / 10.0);
    const double typical = ((1 - error) * std::log10(1 - error)) + (error * std::log10(error / 3));
    base_costs_[quality] = static_cast<int>(std::lround(-typical * kCostScale));
  }
  for (const LibraryModel& library : learnt_.libraries) gap_tables_.push_back(library.gaps);
}

double ErrorModel::log10_prior(const Event& event, Bases ref) const {
  if (event.is_snp()) {
    // Two thirds of SNPs are transitions, and the codes of A and G, and of C and T, differ by 2.
    const bool transition = (event.alt_base(0) ^ ref[event.pos]) == 2;
    return std::log10(snp_heterozygosity_ * (transition ? 2.0 / 3 : 1.0 / 6));
  }
  const Repeat repeat = repeat_of(event, ref);
  const double phred = repeat.period > kMaxRepeatPeriod ? kPlainIndelPrior : learnt_.indel_priors[repeat];
  const int units = event.length() / repeat.period;
  return std::min(-kLowestIndelPrior / 10.0, (-phred / 10) + log10_indel_scale_) - std::log10(units);
}

}  // namespace plait
