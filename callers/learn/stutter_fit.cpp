#include "callers/learn/stutter_fit.hpp"

#include <cmath>

#include "callers/learn/repeat_rates.hpp"

namespace plait::learn {
namespace {

constexpr int kRounds = 8;
constexpr double kMaxStutterRate = 0.3;    ///< the fraction of reads, in each direction
constexpr double kLocusRatePrior = 0.002;  ///< that a repeat stutters more than its class does

class LibraryFit {
 public:
  explicit LibraryFit(const model::GapTables& defaults) : defaults_(&defaults) {
    each_class([&](int period, int copies) {
      const u8 extension = defaults.extension[period - 1];
      longer_.set_default(period, copies,
                          model::stutter_rate(period, copies, defaults.insertion.at(period, copies), extension));
      shorter_.set_default(period, copies,
                           model::stutter_rate(period, copies, defaults.deletion.at(period, copies), extension));
    });
    update_multi_unit_fractions();
  }

  /// The probability that a read of `repeat` shows one particular `change`. An empty change means no stutter.
  [[nodiscard]] double probability(const RepeatReads& repeat, const StutterCounts& change) const {
    const double longer = std::min(kMaxStutterRate, longer_.at(repeat.period, repeat.copies));
    const double shorter = std::min(kMaxStutterRate, shorter_.at(repeat.period, repeat.copies));
    if (change == StutterCounts{}) return 1 - longer - shorter;
    const double multi_unit = multi_unit_fractions_[repeat.period - 1];
    return (change.longer > 0 ? longer : shorter) * (change.multi_unit > 0 ? multi_unit / 2 : 1 - multi_unit);
  }

  /// Counts `repeats` alike, in each of which `stutter_reads` of the `repeat.second` reads are attributed to stutter.
  void count(const RepeatReads& repeat, double stutter_reads, double repeats) {
    const auto total = [&](int StutterCounts::* kind) {
      return repeats * (repeat.others.*kind + (stutter_reads * repeat.second_change.*kind));
    };
    const double reads = repeats * (repeat.first + repeat.second + repeat.others.longer + repeat.others.shorter);
    longer_.count(repeat, total(&StutterCounts::longer), reads);
    shorter_.count(repeat, total(&StutterCounts::shorter), reads);
    multi_unit_[repeat.period - 1].add(
        {total(&StutterCounts::multi_unit), total(&StutterCounts::longer) + total(&StutterCounts::shorter)}, 1);
  }

  void update() {
    longer_.update();
    shorter_.update();
    update_multi_unit_fractions();
  }

  [[nodiscard]] model::GapTables tables() const {
    model::GapTables gaps = *defaults_;
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      gaps.extension[period - 1] = phred_within(std::pow(multi_unit_fractions_[period - 1], 1.0 / period),
                                                model::kLowestGapExtension, model::kDefaultGapExtension);
    }
    each_class([&](int period, int copies) {
      const double per_open = model::stutter_rate(period, copies, 0, gaps.extension[period - 1]);
      const auto opening = [&](const Rates& rates) {
        return phred_within(rates.at(period, copies) / per_open, model::kLowestGapOpen, model::kDefaultGapOpen);
      };
      gaps.insertion.at(period, copies) = opening(longer_);
      gaps.deletion.at(period, copies) = opening(shorter_);
    });
    return gaps;
  }

 private:
  void update_multi_unit_fractions() {
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      const double prior = probability_of(period * defaults_->extension[period - 1]);
      multi_unit_fractions_[period - 1] = multi_unit_[period - 1].factor(prior);
    }
    multi_unit_ = {};
  }

  const model::GapTables* defaults_;
  Rates longer_;
  Rates shorter_;
  std::array<double, kMaxRepeatPeriod> multi_unit_fractions_{};
  std::array<Evidence, kMaxRepeatPeriod> multi_unit_{};  ///< reads with multi-unit stutter, against those with any
};

/// The posterior that the second length is an allele, if a fraction `variant_rate` of such repeats is heterozygous.
double het_posterior(const RepeatReads& repeat, const LibraryFit& fit, double variant_rate) {
  if (repeat.second == 0) return 0;
  const StutterCounts& change = repeat.second_change;
  const double no_stutter = fit.probability(repeat, {});
  const double stutter = fit.probability(repeat, change);
  const double stutter_back = fit.probability(repeat, {change.shorter, change.longer, change.multi_unit});
  const double one_allele = variant_rate * kOneAlleleFraction;
  const double hom_prior = repeat.first_is_reference ? 1 - variant_rate : one_allele / 2;
  const double het_prior = one_allele * (repeat.first_is_reference || repeat.second_is_reference ? 1 : one_allele * 2);
  const auto log_likelihood = [&](double first, double second) {
    return (repeat.first * std::log(first)) + (repeat.second * std::log(second));
  };
  double log_odds = std::log(het_prior / hom_prior) +
                    log_likelihood((no_stutter + stutter_back) / 2 / no_stutter, (no_stutter + stutter) / 2 / stutter);
  // If the current rates are too low, all stutter at high depth would look like alleles and keep them low. A repeat may
  // therefore have its own rate, and stutter to its second length as often as to all others together.
  const int others = repeat.others.longer + repeat.others.shorter;
  const double locus_rate =
      static_cast<double>(std::min(repeat.second, others)) / (repeat.first + std::min(repeat.second, others));
  if (locus_rate > stutter) {
    const double both = no_stutter + stutter;
    log_odds = std::min(log_odds, std::log(het_prior / hom_prior / kLocusRatePrior) +
                                      log_likelihood((no_stutter + stutter_back) / 2 / (both * (1 - locus_rate)),
                                                     (no_stutter + stutter) / 2 / (both * locus_rate)));
  }
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace

model::LearntModel fit_model(const RepeatCensus& census, const model::LearntModel& defaults) {
  std::vector<LibraryFit> fits;
  fits.reserve(defaults.libraries.size());
  for (const model::LibraryModel& library : defaults.libraries) fits.emplace_back(library.gaps);
  Rates variant_rate;
  each_class([&](int period, int copies) {
    variant_rate.set_default(period, copies,
                             probability_of(defaults.indel_priors.at(period, copies)) / kOneAlleleFraction);
  });

  for (int round = 0; round < kRounds; ++round) {
    for (const auto& [repeat, count] : census) {
      LibraryFit& fit = fits[repeat.library];
      const auto repeats = static_cast<double>(count);
      const double het = het_posterior(repeat, fit, variant_rate.at(repeat.period, repeat.copies));
      fit.count(repeat, (1 - het) * repeat.second, repeats);
      // There is one homozygous variant for every two heterozygous ones, hence 1.5 trials.
      variant_rate.count(repeat, repeats * (repeat.first_is_reference ? het : 1), repeats * 1.5);
    }
    for (LibraryFit& fit : fits) fit.update();
    variant_rate.update();
  }

  model::LearntModel model = defaults;
  for (std::size_t library = 0; library < fits.size(); ++library)
    model.libraries[library].gaps = fits[library].tables();
  each_class([&](int period, int copies) {
    model.indel_priors.at(period, copies) = phred_within(variant_rate.at(period, copies) * kOneAlleleFraction,
                                                         model::kLowestIndelPrior, model::kDefaultIndelPrior);
  });
  return model;
}

}  // namespace plait::learn
