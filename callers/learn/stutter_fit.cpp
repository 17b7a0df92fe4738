#include "callers/learn/stutter_fit.hpp"

#include <cmath>

#include "plait/detail/base/phred.hpp"

namespace plait::learn {
namespace {

constexpr int kRounds = 8;
/// What a wider estimate is worth, in events, to the narrower one that shrinks to it.
constexpr double kPseudoEvents = 3;
/// The share of a repeat's variants that are one given one-unit indel.
constexpr double kOneAlleleShare = 0.25;
constexpr double kMaxStutterRate = 0.3;
constexpr double kOwnRateChance = 0.002;

u8 phred_within(double chance, u8 lowest, u8 highest) {
  return static_cast<u8>(std::lround(std::clamp<double>(-10 * std::log10(chance), lowest, highest)));
}

template <class Visit>
void each_class(Visit visit) {
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    for (int copies = 2; copies <= model::kMaxRepeatUnits; ++copies) visit(period, copies);
  }
}

/// The rate of some event in each class of repeat.
class Rates {
 public:
  [[nodiscard]] double at(int period, int copies) const { return rates_.at(period, copies); }
  void set_default(int period, int copies, double rate) {
    rates_.at(period, copies) = defaults_.at(period, copies) = rate;
  }

  void count(const RepeatReads& repeat, double events, double trials) {
    Evidence& evidence = evidence_.at(repeat.period, repeat.copies);
    evidence.seen += events;
    evidence.expected += trials * defaults_.at(repeat.period, repeat.copies);
  }

  /// Scales each default by what was seen over what it predicted: in all classes, then among the class's neighbours,
  /// then in the class itself, each shrunk to the one before. Starts the count anew.
  void update() {
    Evidence all;
    each_class([&](int period, int copies) { all.add(evidence_.at(period, copies), 1); });
    each_class([&](int period, int copies) {
      Evidence near;
      for (int other = 2; other <= model::kMaxRepeatUnits; ++other) {
        if (other != copies) near.add(evidence_.at(period, other), std::ldexp(1.0, 1 - std::abs(other - copies)));
      }
      const double factor = evidence_.at(period, copies).factor(near.factor(all.factor(1)));
      rates_.at(period, copies) = std::min(kMaxStutterRate * 2, factor * defaults_.at(period, copies));
    });
    evidence_ = {};
  }

 private:
  struct Evidence {
    double seen = 0;
    double expected = 0;

    void add(const Evidence& other, double weight) {
      seen += weight * other.seen;
      expected += weight * other.expected;
    }
    [[nodiscard]] double factor(double prior) const {
      return (seen + kPseudoEvents) / (expected + (kPseudoEvents / prior));
    }
  };

  model::ByRepeat<double> defaults_;
  model::ByRepeat<double> rates_;
  model::ByRepeat<Evidence> evidence_;
};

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
    update_far_shares();
  }

  /// The chance that a read of `repeat` slips in one given way, or in none.
  [[nodiscard]] double chance(const RepeatReads& repeat, const StutterCounts& way) const {
    const double longer = std::min(kMaxStutterRate, longer_.at(repeat.period, repeat.copies));
    const double shorter = std::min(kMaxStutterRate, shorter_.at(repeat.period, repeat.copies));
    if (way == StutterCounts{}) return 1 - longer - shorter;
    const double far = far_shares_[repeat.period - 1];
    return (way.longer > 0 ? longer : shorter) * (way.far > 0 ? far / 2 : 1 - far);
  }

  /// `slipped` is how many of `repeat.second` are taken for slips.
  void count(const RepeatReads& repeat, double slipped, double repeats) {
    const auto total = [&](int StutterCounts::* kind) {
      return repeats * (repeat.others.*kind + (slipped * repeat.second_way.*kind));
    };
    const double reads = repeats * (repeat.first + repeat.second + repeat.others.longer + repeat.others.shorter);
    longer_.count(repeat, total(&StutterCounts::longer), reads);
    shorter_.count(repeat, total(&StutterCounts::shorter), reads);
    stutter_[repeat.period - 1] += total(&StutterCounts::longer) + total(&StutterCounts::shorter);
    far_stutter_[repeat.period - 1] += total(&StutterCounts::far);
  }

  void update() {
    longer_.update();
    shorter_.update();
    update_far_shares();
  }

  [[nodiscard]] model::GapTables tables() const {
    model::GapTables gaps = *defaults_;
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      gaps.extension[period - 1] = phred_within(std::pow(far_shares_[period - 1], 1.0 / period),
                                                model::kLowestGapExtension, model::kDefaultGapExtension);
    }
    each_class([&](int period, int copies) {
      const double per_open = model::stutter_rate(period, copies, 0, gaps.extension[period - 1]);
      gaps.insertion.at(period, copies) =
          phred_within(longer_.at(period, copies) / per_open, model::kLowestGapOpen, model::kDefaultGapOpen);
      gaps.deletion.at(period, copies) =
          phred_within(shorter_.at(period, copies) / per_open, model::kLowestGapOpen, model::kDefaultGapOpen);
    });
    return gaps;
  }

 private:
  void update_far_shares() {
    for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
      const double prior = probability_of(period * defaults_->extension[period - 1]);
      far_shares_[period - 1] =
          (far_stutter_[period - 1] + kPseudoEvents) / (stutter_[period - 1] + (kPseudoEvents / prior));
    }
    stutter_ = far_stutter_ = {};
  }

  const model::GapTables* defaults_;
  Rates longer_;
  Rates shorter_;
  std::array<double, kMaxRepeatPeriod> far_shares_{};
  std::array<double, kMaxRepeatPeriod> stutter_{};
  std::array<double, kMaxRepeatPeriod> far_stutter_{};
};

/// The posterior chance that the second length is an allele, when the share `varying` of such repeats are heterozygous.
double chance_of_het(const RepeatReads& repeat, const LibraryFit& fit, double varying) {
  if (repeat.second == 0) return 0;
  const StutterCounts& way = repeat.second_way;
  const double stays = fit.chance(repeat, {});
  const double stutter = fit.chance(repeat, way);
  const double stutter_back = fit.chance(repeat, {way.shorter, way.longer, way.far});
  const double one_allele = varying * kOneAlleleShare;
  const double hom_prior = repeat.first_is_reference ? 1 - varying : one_allele / 2;
  const double het_prior = one_allele * (repeat.first_is_reference || repeat.second_is_reference ? 1 : one_allele * 2);
  const auto log_likelihood = [&](double first, double second) {
    return (repeat.first * std::log(first)) + (repeat.second * std::log(second));
  };
  double log_odds = std::log(het_prior / hom_prior) +
                    log_likelihood((stays + stutter_back) / 2 / stays, (stays + stutter) / 2 / stutter);
  // The rates so far may be too low, and at great depth every slip would then pass for an allele and keep them so. A
  // repeat may therefore slip to its second length as often as to all others together.
  const int others = repeat.others.longer + repeat.others.shorter;
  const double own_rate =
      static_cast<double>(std::min(repeat.second, others)) / (repeat.first + std::min(repeat.second, others));
  if (own_rate > stutter) {
    const double both = stays + stutter;
    log_odds = std::min(log_odds, std::log(het_prior / hom_prior / kOwnRateChance) +
                                      log_likelihood((stays + stutter_back) / 2 / (both * (1 - own_rate)),
                                                     (stays + stutter) / 2 / (both * own_rate)));
  }
  return 1 / (1 + std::exp(-log_odds));
}

}  // namespace

model::LearntModel fit_model(const RepeatCensus& census, const model::LearntModel& defaults) {
  std::vector<LibraryFit> fits;
  fits.reserve(defaults.libraries.size());
  for (const model::LibraryModel& library : defaults.libraries) fits.emplace_back(library.gaps);
  Rates varying;
  each_class([&](int period, int copies) {
    varying.set_default(period, copies, probability_of(defaults.indel_priors.at(period, copies)) / kOneAlleleShare);
  });

  for (int round = 0; round < kRounds; ++round) {
    for (const auto& [repeat, count] : census) {
      LibraryFit& fit = fits[repeat.library];
      const auto repeats = static_cast<double>(count);
      const double het = chance_of_het(repeat, fit, varying.at(repeat.period, repeat.copies));
      fit.count(repeat, (1 - het) * repeat.second, repeats);
      // For each two repeats with one copy of a variant, one has two.
      varying.count(repeat, repeats * (repeat.first_is_reference ? het : 1), repeats * 1.5);
    }
    for (LibraryFit& fit : fits) fit.update();
    varying.update();
  }

  model::LearntModel model = defaults;
  for (std::size_t library = 0; library < fits.size(); ++library)
    model.libraries[library].gaps = fits[library].tables();
  each_class([&](int period, int copies) {
    model.indel_priors.at(period, copies) =
        phred_within(varying.at(period, copies) * kOneAlleleShare, model::kLowestIndelPrior, model::kDefaultIndelPrior);
  });
  return model;
}

}  // namespace plait::learn
