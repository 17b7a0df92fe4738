#include "callers/learn/stutter_fit.hpp"

#include <cmath>

#include "plait/detail/base/phred.hpp"

namespace plait::learn {
namespace {

constexpr int kRounds = 8;
/// The weight, in events, of the broader estimate that a narrower one is shrunk towards.
constexpr double kPseudoEvents = 3;
/// The fraction of a repeat's variants that are one particular one-unit indel.
constexpr double kOneAlleleFraction = 0.25;
constexpr double kMaxStutterRate = 0.3;    ///< the fraction of reads, in each direction
constexpr double kLocusRatePrior = 0.002;  ///< that a repeat stutters more than its class does

u8 phred_within(double probability, u8 lowest, u8 highest) {
  return static_cast<u8>(std::lround(std::clamp<double>(-10 * std::log10(probability), lowest, highest)));
}

template <class Visit>
void each_class(Visit visit) {
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    for (int copies = 2; copies <= model::kMaxRepeatUnits; ++copies) visit(period, copies);
  }
}

/// Observed and expected counts of some event.
struct Evidence {
  double observed = 0;
  double expected = 0;

  void add(const Evidence& other, double weight) {
    observed += weight * other.observed;
    expected += weight * other.expected;
  }
  /// Their ratio, shrunk towards `prior`.
  [[nodiscard]] double factor(double prior, double pseudo_events = kPseudoEvents) const {
    return (observed + pseudo_events) / (expected + (pseudo_events / prior));
  }
};

/// The rate of some event in each class of repeat, by unit length and number of units.
class Rates {
 public:
  [[nodiscard]] double at(int period, int copies) const { return rates_.at(period, copies); }
  void set_default(int period, int copies, double rate) {
    rates_.at(period, copies) = defaults_.at(period, copies) = rate;
  }

  void count(const RepeatReads& repeat, double events, double trials) {
    evidence_.at(repeat.period, repeat.copies).add({events, trials * defaults_.at(repeat.period, repeat.copies)}, 1);
  }

  /// Scales each default by observed over expected events. The ratio of a class is shrunk towards that of classes of
  /// similar length, and theirs towards that of all classes. Resets the counts.
  void update(double pseudo_events = kPseudoEvents) {
    Evidence all;
    each_class([&](int period, int copies) { all.add(evidence_.at(period, copies), 1); });
    each_class([&](int period, int copies) {
      Evidence near;
      for (int other = 2; other <= model::kMaxRepeatUnits; ++other) {
        if (other != copies) near.add(evidence_.at(period, other), std::ldexp(1.0, 1 - std::abs(other - copies)));
      }
      const double factor =
          evidence_.at(period, copies).factor(near.factor(all.factor(1), pseudo_events), pseudo_events);
      rates_.at(period, copies) = std::min(kMaxStutterRate * 2, factor * defaults_.at(period, copies));
    });
    evidence_ = {};
  }

 private:
  model::ByRepeat<double> defaults_;
  model::ByRepeat<double> rates_;
  model::ByRepeat<Evidence> evidence_;
};

class LibraryFit {
 public:
  explicit LibraryFit(const model::LibraryModel& library)
      : defaults_(&library), is_long_(library.long_reads.are_long()) {
    const model::GapTables& defaults = library.gaps;
    each_class([&](int period, int copies) {
      const u8 extension = defaults.extension[period - 1];
      longer_.set_default(period, copies,
                          model::stutter_rate(period, copies, defaults.insertion.at(period, copies), extension));
      shorter_.set_default(period, copies,
                           model::stutter_rate(period, copies, defaults.deletion.at(period, copies), extension));
      by_length_.set_default(period, copies, probability_of(library.long_reads.homopolymer_extension[copies]));
    });
    update_multi_unit_fractions();
  }

  /// The probability that a read of `repeat` shows one particular `change`. An empty change means no stutter.
  [[nodiscard]] double probability(const RepeatReads& repeat, const StutterCounts& change) const {
    const double longer = std::min(kMaxStutterRate, longer_.at(repeat.period, repeat.copies));
    const double shorter = std::min(kMaxStutterRate, shorter_.at(repeat.period, repeat.copies));
    if (change == StutterCounts{}) return 1 - longer - shorter;
    const double multi_unit =
        is_long_ && repeat.period == 1 ? by_length_.at(1, repeat.copies) : multi_unit_fractions_[repeat.period - 1];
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
    const double slips = total(&StutterCounts::longer) + total(&StutterCounts::shorter);
    multi_unit_[repeat.period - 1].add({total(&StutterCounts::multi_unit), slips}, 1);
    if (repeat.period == 1) by_length_.count(repeat, total(&StutterCounts::multi_unit), slips);
  }

  void update() {
    /// The long reads of one repeat have dozens of errors, at a rate that is its own and not that of its class.
    const double pseudo_events = is_long_ ? KNOB(PSEUDO, 50) : kPseudoEvents;
    for (Rates* rates : {&longer_, &shorter_, &by_length_}) rates->update(pseudo_events);
    update_multi_unit_fractions();
  }

  [[nodiscard]] model::LibraryModel result() const {
    model::LibraryModel library = *defaults_;
    model::GapTables& gaps = library.gaps;
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      gaps.extension[period - 1] = phred_within(std::pow(multi_unit_fractions_[period - 1], 1.0 / period),
                                                model::kLowestGapExtension, model::kDefaultGapExtension);
    }
    each_class([&](int period, int copies) {
      const double per_open = model::stutter_rate(period, copies, 0, gaps.extension[period - 1]);
      const double scale = is_long_ ? allow_for_several_gaps(period, copies, library.long_reads) : 1;
      const auto opening = [&](const Rates& rates) {
        return phred_within(scale * rates.at(period, copies) / per_open, model::kLowestGapOpen, model::kDefaultGapOpen);
      };
      gaps.insertion.at(period, copies) = opening(longer_);
      gaps.deletion.at(period, copies) = opening(shorter_);
    });
    return library;
  }

 private:
  /// Where errors are common, the pair-HMM opens several gaps in one repeat. Its opening is then the odds of an error
  /// against none, and its extension needs to give only some of the longer errors. This sets a homopolymer's extension,
  /// and returns the factor for the rates.
  double allow_for_several_gaps(int period, int copies, model::LongReadErrors& errors) const {
    constexpr double kLeastRight = 0.3;
    const double wrong = longer_.at(period, copies) + shorter_.at(period, copies);
    const double to_odds = 1 / std::max(kLeastRight, 1 - wrong);
    if (period > 1) return to_odds;
    const double multi_unit = by_length_.at(1, copies);
    const double second_gap = wrong * to_odds * (1 - multi_unit) / 4;
    const double extension = std::max(multi_unit / 2, multi_unit - second_gap);
    errors.homopolymer_extension[copies] =
        phred_within(extension, model::kLongReadPhreds.begin, model::kLongReadPhreds.end - 1);
    return to_odds * (1 - multi_unit) / (1 - extension);
  }

  void update_multi_unit_fractions() {
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      const double prior = probability_of(period * defaults_->gaps.extension[period - 1]);
      multi_unit_fractions_[period - 1] = multi_unit_[period - 1].factor(prior);
    }
    multi_unit_ = {};
  }

  const model::LibraryModel* defaults_;
  bool is_long_;
  Rates longer_;
  Rates shorter_;
  Rates by_length_;  ///< of long reads: the share of the errors in a homopolymer that are of several bases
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
  for (const model::LibraryModel& library : defaults.libraries) fits.emplace_back(library);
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
  for (std::size_t library = 0; library < fits.size(); ++library) model.libraries[library] = fits[library].result();
  each_class([&](int period, int copies) {
    model.indel_priors.at(period, copies) = phred_within(variant_rate.at(period, copies) * kOneAlleleFraction,
                                                         model::kLowestIndelPrior, model::kDefaultIndelPrior);
  });
  return model;
}

}  // namespace plait::learn
