#include "callers/model/error_model.hpp"

#include <algorithm>
#include <cmath>

#include "plait/detail/base/phred.hpp"

namespace plait::model {

ErrorModel::ErrorModel(LearntModel learnt, Heterozygosity heterozygosity, std::optional<double> contamination)
    : learnt_(std::move(learnt)),
      snp_heterozygosity_(heterozygosity.snp),
      log10_indel_scale_(std::log10(heterozygosity.indel / Heterozygosity().indel)),
      contamination_(contamination) {
  for (int quality = kMinBaseQuality; quality <= kMaxBaseQuality; ++quality) {
    const double error = probability_of(quality);
    const double typical = ((1 - error) * std::log10(1 - error)) + (error * std::log10(error / 3));
    base_costs_[quality] = static_cast<int>(std::lround(-typical * kCostScale));
  }
  for (int index = 0; index < size_of(learnt_.libraries); ++index) {
    const LibraryModel& library = learnt_.libraries[index];
    gap_tables_.push_back(library.gaps);
    if (index == 0 || library.name.sample != learnt_.libraries[index - 1].name.sample)
      libraries_of_.push_back({index, index});
    ++libraries_of_.back().end;
  }
}

Divergence ErrorModel::divergence(int sample) const {
  return snp_heterozygosity_ == Heterozygosity().snp ? learnt_.samples[sample].profile.divergence : Divergence();
}

double ErrorModel::contamination(int sample) const {
  const double found = learnt_.samples[sample].checks.contamination_fraction().value_or(0);
  return contamination_.value_or(found >= kLeastAppliedContamination ? found : 0);
}

AlleleBalance ErrorModel::balance(int sample) const {
  AlleleBalance balance = learnt_.samples[sample].profile.balance;
  if (contamination(sample) < kLeastAppliedContamination) return balance;
  balance.quarter = std::max(balance.quarter, AlleleBalance().quarter);
  balance.tenth = std::max(balance.tenth, AlleleBalance().tenth);
  return balance;
}

double ErrorModel::stutter_rate(int sample, Repeat repeat, int gained_units) const {
  const int copies = std::min(kMaxRepeatUnits, repeat.length / repeat.period);
  double highest = 0;
  for (int library = libraries_of_[sample].begin; library < libraries_of_[sample].end; ++library) {
    const GapTables& gaps = gap_tables_[library];
    const u8 extension = gaps.extension[repeat.period - 1];
    const double rate = plait::model::stutter_rate(
        repeat.period, copies, (gained_units > 0 ? gaps.insertion : gaps.deletion)[repeat], extension);
    const double another_unit = probability_of(extension * repeat.period);
    highest = std::max(highest, rate * (1 - another_unit) * std::pow(another_unit, std::abs(gained_units) - 1));
  }
  return highest;
}

double ErrorModel::snp_prior(const Event& snp, Bases ref) const {
  // Two thirds of SNPs are transitions, and the codes of A and G, and of C and T, differ by 2.
  const bool transition = (snp.alt_base(0) ^ ref[snp.pos]) == 2;
  return snp_heterozygosity_ * (transition ? 2.0 / 3 : 1.0 / 6);
}

double ErrorModel::log10_prior(const Event& event, Bases ref) const {
  if (event.is_snp()) return std::log10(snp_prior(event, ref));
  const Repeat repeat = repeat_of(event, ref);
  const double phred = repeat.period > kMaxRepeatPeriod ? kDefaultIndelPrior : learnt_.indel_priors[repeat];
  const int units = event.length() / repeat.period;
  return std::min(-kLowestIndelPrior / 10.0, (-phred / 10) + log10_indel_scale_) - std::log10(units);
}

}  // namespace plait::model
