#include "callers/model/error_model.hpp"

#include <algorithm>
#include <cmath>

#include "plait/detail/base/phred.hpp"

namespace plait::model {

ErrorModel::ErrorModel(LearntModel learnt, Heterozygosity heterozygosity, std::optional<double> contamination)
    : learnt_(std::move(learnt)),
      variant_rates_{heterozygosity.snp, std::log10(heterozygosity.indel / Heterozygosity().indel),
                     learnt_.indel_priors},
      contamination_(contamination) {
  for (int quality = kMinBaseQuality; quality <= kMaxBaseQuality; ++quality) {
    const double error = probability_of(quality);
    const double typical = ((1 - error) * std::log10(1 - error)) + (error * std::log10(error / 3));
    base_costs_[quality] = static_cast<int>(std::lround(-typical * kCostScale));
  }
  for (int index = 0; index < size_of(learnt_.libraries); ++index) {
    const LibraryModel& library = learnt_.libraries[index];
    gap_tables_.push_back(library.gaps);
    long_read_errors_.push_back(library.long_reads);
    if (index == 0 || library.name.sample != learnt_.libraries[index - 1].name.sample)
      libraries_of_.push_back({index, index});
    ++libraries_of_.back().end;
  }
}

std::span<const LongReadErrors> ErrorModel::long_reads_of(int sample) const {
  const auto own = std::span(long_read_errors_).subspan(libraries_of_[sample].begin, libraries_of_[sample].length());
  return std::ranges::any_of(own, &LongReadErrors::are_long) ? own : std::span<const LongReadErrors>();
}

Divergence ErrorModel::divergence(int sample) const {
  return snp_heterozygosity() == Heterozygosity().snp ? learnt_.samples[sample].profile.divergence : Divergence();
}

double ErrorModel::contamination(int sample) const {
  const double found = learnt_.samples[sample].checks.contamination_fraction().value_or(0);
  return contamination_.value_or(found >= kLeastAppliedContamination ? found : 0);
}

SampleRates ErrorModel::rates_of(int sample) const {
  const SampleModel& own = learnt_.samples[sample];
  AlleleBalance balance = own.profile.balance;
  // Contamination explains these skewed sites itself.
  if (contamination(sample) >= kLeastAppliedContamination) {
    balance.quarter = std::max(balance.quarter, AlleleBalance().quarter);
    balance.tenth = std::max(balance.tenth, AlleleBalance().tenth);
  }
  Platform platform = Platform::kShort;
  for (const LongReadErrors& library : long_reads_of(sample)) platform = std::max(platform, library.platform);
  return {.variants = variant_rates_,
          .divergence = divergence(sample),
          .gaps = gaps_of(sample),
          .depth = own.depth,
          .best_mapq = own.profile.best_mapq,
          .contamination = contamination(sample),
          .third = probability_of(balance.third),
          .quarter = probability_of(balance.quarter),
          .tenth = probability_of(balance.tenth),
          // A chimera only adds false alleles to a true haplotype, and is no more common in a diverged sample.
          .chimera = probability_of(own.profile.chimeras) / divergence(sample).heterozygous,
          .platform = platform};
}

}  // namespace plait::model
