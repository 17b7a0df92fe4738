#include "callers/error_model.hpp"

#include <algorithm>
#include <cmath>

namespace plait {
namespace {

/// Errors made before sequencing set the upper end, whatever the instrument says.
constexpr u8 kMinBaseQuality = 2;
constexpr u8 kMaxBaseQuality = 40;
constexpr double kLog10Unexplained = -15;
constexpr double kSnpHeterozygosity = 1e-3;
constexpr GapQuality kPlainGap{42, 10};
constexpr double kPlainIndelPhred = 42;

/// A Phred value that falls in a straight line from `plain`, at `from` copies of a unit, to `lowest` at `to` copies.
double ramp(double copies, double from, double to, double plain, double lowest) {
  return std::lerp(plain, lowest, std::clamp((copies - from) / (to - from), 0.0, 1.0));
}

double open_phred(int period, double copies) {
  if (period == 1) return ramp(copies, 5, 12, kPlainGap.open, 23);
  if (period == 2) return ramp(copies, 3, 10, kPlainGap.open, 26);
  return ramp(copies, 2, 8, kPlainGap.open, 31);
}

double prior_phred(int period, double copies) {
  if (period == 1) return ramp(copies, 3, 12, kPlainIndelPhred, 13);
  if (period == 2) return ramp(copies, 2, 9, kPlainIndelPhred, 13);
  return ramp(copies, 1, 6, kPlainIndelPhred, 15);
}

}  // namespace

ErrorModel::ErrorModel() {
  for (int quality = kMinBaseQuality; quality <= kMaxBaseQuality; ++quality) {
    const double error = std::pow(10.0, -quality / 10.0);
    typical_log10s_[quality] = ((1 - error) * std::log10(1 - error)) + (error * std::log10(error / 3));
  }
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    for (int length = 0; length <= kLongest; ++length) {
      const double copies = static_cast<double>(length) / period;
      // Slipping by a whole unit costs about the same for any period.
      const int extend = std::max(2, static_cast<int>(std::lround(static_cast<double>(kPlainGap.extend) / period)));
      gaps_[period - 1][length] = {static_cast<u8>(std::lround(open_phred(period, copies))), static_cast<u8>(extend)};
      indel_prior_phreds_[period - 1][length] = prior_phred(period, copies);
    }
  }
}

GapQuality ErrorModel::gap_quality(Repeat repeat) const {
  return gaps_[repeat.period - 1][std::min(repeat.length, kLongest)];
}

void ErrorModel::gap_profile(Bases ref, std::span<GapQuality> profile) const {
  std::ranges::fill(profile, kPlainGap);
  each_repeat(ref, [&](Range range, int period) {
    const GapQuality gap = gap_quality({period, range.length()});
    for (int pos = range.begin; pos < range.end; ++pos) {
      if (gap.open < profile[pos].open) profile[pos] = gap;
    }
  });
}

double ErrorModel::calibrate(std::span<u8> quals) const {
  double typical = 0;
  for (u8& quality : quals) {
    quality = std::clamp(quality, kMinBaseQuality, kMaxBaseQuality);
    typical += typical_log10s_[quality];
  }
  return std::pow(10.0, std::max(-100.0, typical + kLog10Unexplained));
}

double ErrorModel::log10_prior(const Event& event, Bases ref) const {
  if (event.is_snp()) {
    // Two thirds of SNPs are transitions, and the codes of A and G, and of C and T, differ by 2.
    const bool transition = (event.alt_base(0) ^ ref[event.pos]) == 2;
    return std::log10(kSnpHeterozygosity * (transition ? 2.0 / 3 : 1.0 / 6));
  }
  const Repeat repeat = repeat_of(event, ref);
  const double phred = repeat.period > kMaxRepeatPeriod
                           ? kPlainIndelPhred
                           : indel_prior_phreds_[repeat.period - 1][std::min(repeat.length, kLongest)];
  const int units = event.length() / repeat.period;
  return (-phred / 10) - std::log10(units);
}

}  // namespace plait
