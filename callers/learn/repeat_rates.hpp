#pragma once
// Rates by class of repeat, which borrow from similar classes where they have little data.

#include <cmath>

#include "callers/model/learnt_model.hpp"

namespace plait::learn {

/// The weight, in events, of the broader estimate that a narrower one is shrunk towards.
inline constexpr double kPseudoEvents = 3;
/// The fraction of a repeat's variants that are one particular one-unit indel.
inline constexpr double kOneAlleleFraction = 0.25;
inline constexpr double kMaxRate = 0.6;

inline u8 phred_within(double probability, u8 lowest, u8 highest) {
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

  /// `repeat` has a period and copies.
  void count(const auto& repeat, double events, double trials) {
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
      rates_.at(period, copies) = std::min(kMaxRate, factor * defaults_.at(period, copies));
    });
    evidence_ = {};
  }

 private:
  model::ByRepeat<double> defaults_;
  model::ByRepeat<double> rates_;
  model::ByRepeat<Evidence> evidence_;
};

}  // namespace plait::learn
