#include "callers/error_model.hpp"

#include <algorithm>
#include <cmath>

namespace plait {
namespace {

/// Errors made before sequencing set the upper end, whatever the instrument says.
constexpr u8 kMinBaseQuality = 2;
constexpr u8 kMaxBaseQuality = 40;
constexpr double kLog10Unexplained = -15;

}  // namespace

ErrorModel::ErrorModel(LearntModel learnt, Heterozygosity heterozygosity)
    : learnt_(std::move(learnt)),
      snp_heterozygosity_(heterozygosity.snp),
      log10_indel_scale_(std::log10(heterozygosity.indel / Heterozygosity().indel)) {
  for (int quality = kMinBaseQuality; quality <= kMaxBaseQuality; ++quality) {
    const double error = std::pow(10.0, -quality / 10.0);
    typical_log10s_[quality] = ((1 - error) * std::log10(1 - error)) + (error * std::log10(error / 3));
  }
}

void ErrorModel::gap_profile(int library, Bases ref, std::span<GapQuality> profile) const {
  const GapTables& gaps = learnt_.libraries[library].gaps;
  std::ranges::fill(profile, GapQuality{});
  each_repeat(ref, [&](Range range, int period) {
    const Repeat repeat{period, range.length()};
    const GapQuality gap{gaps.insertion[repeat], gaps.deletion[repeat], gaps.extension[period - 1]};
    for (GapQuality& old : profile.subspan(range.begin, range.length())) {
      if (gap.insertion + gap.deletion < old.insertion + old.deletion) old = gap;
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
    return std::log10(snp_heterozygosity_ * (transition ? 2.0 / 3 : 1.0 / 6));
  }
  const Repeat repeat = repeat_of(event, ref);
  const double phred = repeat.period > kMaxRepeatPeriod ? kPlainIndelPrior : learnt_.indel_priors[repeat];
  const int units = event.length() / repeat.period;
  return std::min(-kLowestIndelPrior / 10.0, (-phred / 10) + log10_indel_scale_) - std::log10(units);
}

}  // namespace plait
