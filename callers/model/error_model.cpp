#include "callers/model/error_model.hpp"

#include <algorithm>
#include <cmath>

#include "plait/detail/base/phred.hpp"

namespace plait::model {
namespace {

/// A repeat's bases share its rate of gaps, `mean`, by their qualities. `by_quality` is what this base's predicts, and
/// `predicted` what the mean base's does. Some gaps come without a warning, the more so in a long repeat.
u8 opening_in_repeat(int mean, int by_quality, int predicted, int units) {
  constexpr int kLongRepeatUnits = 12;
  const double unwarned = units < kLongRepeatUnits ? 0.2 : 0.5;
  return std::max(
      1, phred_of(probability_of(mean) * (unwarned + ((1 - unwarned) * probability_of(by_quality - predicted)))));
}

LongReadPenalties penalties_of(const LibraryModel& library) {
  const GapTables& gaps = library.gaps;
  const LongReadErrors& errors = library.long_reads;
  LongReadPenalties penalties{errors.are_long(), errors.predicted_insertion.at(1, 0),
                              errors.predicted_deletion.at(1, 0)};
  if (!penalties.are_long) return penalties;
  for (int quality = 0; quality < LongReadPenalties::kQualities; ++quality) {
    penalties.substitution[quality] = errors.substitution[quality];
    penalties.insertion[0][quality] = errors.insertion[quality];
    penalties.deletion[0][quality] = errors.deletion[quality];
  }
  penalties.extension[0] = errors.extension;
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    for (int units = 1; units <= kMaxRepeatUnits; ++units) {
      const Repeat repeat{period, period * units};
      const int own = LongReadPenalties::class_of(repeat);
      penalties.extension[own] = period == 1 ? errors.homopolymer_extension[units] : gaps.extension[period - 1];
      for (int quality = 0; quality < LongReadPenalties::kQualities; ++quality) {
        penalties.insertion[own][quality] = opening_in_repeat(gaps.insertion[repeat], errors.insertion[quality],
                                                              errors.predicted_insertion[repeat], units);
        penalties.deletion[own][quality] = opening_in_repeat(gaps.deletion[repeat], errors.deletion[quality],
                                                             errors.predicted_deletion[repeat], units);
      }
    }
  }
  return penalties;
}

}  // namespace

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
  const bool has_long_reads =
      std::ranges::any_of(learnt_.libraries, [](const LibraryModel& library) { return library.long_reads.are_long(); });
  for (int index = 0; index < size_of(learnt_.libraries); ++index) {
    const LibraryModel& library = learnt_.libraries[index];
    gap_tables_.push_back(library.gaps);
    if (has_long_reads) long_reads_.push_back(penalties_of(library));
    if (index == 0 || library.name.sample != learnt_.libraries[index - 1].name.sample)
      libraries_of_.push_back({index, index});
    ++libraries_of_.back().end;
  }
}

std::span<const LongReadPenalties> ErrorModel::long_reads_of(int sample) const {
  if (long_reads_.empty()) return {};
  const auto own = std::span(long_reads_).subspan(libraries_of_[sample].begin, libraries_of_[sample].length());
  return std::ranges::any_of(own, &LongReadPenalties::are_long) ? own : std::span<const LongReadPenalties>();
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
  for (int library = libraries_of_[sample].begin; library < libraries_of_[sample].end; ++library)
    platform = std::max(platform, learnt_.libraries[library].long_reads.platform);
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
