#include "callers/fractions/allele_verdict.hpp"

#include <algorithm>
#include <boost/math/distributions/binomial.hpp>
#include <boost/math/distributions/poisson.hpp>

#include "callers/fractions/allele_pileup.hpp"

namespace plait::fractions {
namespace {

/// The prior of each allele. Its fraction is log-uniform over this many factors of e.
constexpr double kAllelePrior = 1e-6;
constexpr double kLogFractionRange = 5;
/// An allele at the wanted fraction shows a lower one half of the time. It is missed with this probability.
constexpr double kMissedShare = 0.003;
/// The gamma shape of the stutter rate among repeats of one class.
constexpr int kStutterShape = 2;
/// A stratum lacks the allele if it has under this share of its fraction elsewhere, and chance is this unlikely.
constexpr double kLackingShare = 0.25;
constexpr double kLackingChance = 1e-3;
/// On each strand alone, error must give as many reads with less than this probability.
constexpr double kStrandErrorChance = 0.05;
/// The allele's reads are mismapped if their MAPQ is under this share of the others'.
constexpr double kMismappedShare = 0.8;
/// A nuclear copy on both chromosomes has the nuclear depth, and exceeds the limit with this probability.
constexpr double kNuclearCopyTail = 0.01;
/// The mitochondria must be this many times deeper, or else the nuclear depth is not that of another genome.
constexpr int kMinTimesNuclear = 3;

double at_most(int successes, int trials, double chance) {
  return boost::math::cdf(boost::math::binomial(trials, chance), successes);
}

/// Wrong reads at one site: Poisson, with a rate from a gamma distribution.
struct ErrorReads {
  double mean;
  int shape;

  [[nodiscard]] double log10_of(int count) const {
    const double odds = mean / shape;
    double log10 = (count * std::log10(odds / (1 + odds))) - (shape * std::log10(1 + odds));
    for (int step = 1; step < shape; ++step) log10 += std::log10((count + step) / static_cast<double>(step));
    return log10;
  }

  [[nodiscard]] double at_least(int count) const {
    return count == 0 ? 1 : boost::math::ibeta(count, shape, mean / (mean + shape));
  }
};

double indel_error_rate(const Event& indel, RefView ref, const model::ErrorModel& model, int sample) {
  const Repeat repeat = repeat_of(indel.shifted(-ref.origin), ref.bases);
  const double outside_repeats = probability_of(model::kDefaultGapOpen);
  if (repeat.period > kMaxRepeatPeriod) return outside_repeats;
  const int units = (indel.alt_length - indel.ref_length) / repeat.period;
  return std::max(outside_repeats, model::highest_stutter(model.gaps_of(sample), repeat, units));
}

bool lacks_allele(const Support& stratum, const Support& all) {
  const Support rest{all.ref - stratum.ref, all.alt - stratum.alt, all.other - stratum.other};
  return stratum.fraction() < kLackingShare * rest.fraction() &&
         at_most(stratum.alt, all.alt, static_cast<double>(stratum.depth()) / all.depth()) < kLackingChance;
}

bool is_mismapped(const AlleleCounts& counts, int best_mapq) {
  const auto rms = [](u64 squares, int count) { return root_mean(static_cast<i64>(squares), count); };
  const double others =
      std::min<double>(best_mapq, rms(counts.ref_mapq_squares, counts.fragments.ref).value_or(best_mapq));
  return rms(counts.alt_mapq_squares, counts.fragments.alt).value_or(0) < kMismappedShare * others;
}

bool fits_nuclear_copy(const Support& fragments, int nuclear_depth) {
  return nuclear_depth > 0 && fragments.depth() >= kMinTimesNuclear * nuclear_depth &&
         boost::math::cdf(boost::math::poisson(nuclear_depth), fragments.alt - 1) < 1 - kNuclearCopyTail;
}

}  // namespace

TestedAllele describe_allele(const Event& event, RefView ref) {
  const Range replaced{event.anchor(), !event.is_snp() && event.pos == 0 ? event.end() + 1 : event.end()};
  TestedAllele allele{replaced.begin,
                      decode_bases(ref.of(replaced)),
                      {},
                      {event.pos, ref.origin + rightmost_end(event.shifted(-ref.origin), ref.bases)},
                      {}};
  const std::array events = {event.shifted(-ref.origin)};
  apply_events(ref.bases, replaced.shifted(-ref.origin), events, 1, [&](u8 base) { allele.alt += decode_base(base); });
  return allele;
}

SampleVerdict test_allele(const Event& event, RefView ref, const AlleleCounts& counts, const model::ErrorModel& model,
                          int sample, const FractionRules& rules) {
  SampleVerdict verdict;
  verdict.counts = counts;
  const Support& fragments = counts.fragments;
  verdict.is_frequent = std::cmp_greater_equal(fragments.alt, kMinAlleleReads) &&
                        2 * fragments.fraction() >= rules.min_fraction &&
                        at_most(fragments.alt, fragments.depth(), rules.min_fraction) >= kMissedShare;
  if (!verdict.is_frequent) return verdict;

  const model::SampleModel& own = model.learnt().samples[sample];
  const model::BaseErrors errors = own.base_errors.value_or(model::BaseErrors::usual());
  const int shape = event.is_snp() ? errors.shape : kStutterShape;
  Support reads;
  double wrong_reads = 0;
  bool is_biased = false;
  for (const Stratum strand : {Stratum::kForward, Stratum::kReverse}) {
    const Support& part = counts[strand];
    const double rate = event.is_snp() ? errors.rate(ref, event.pos, event.alt_base(0), strand == Stratum::kReverse)
                                       : indel_error_rate(event, ref, model, sample);
    is_biased = is_biased || ErrorReads{rate * part.depth(), shape}.at_least(part.alt) > kStrandErrorChance;
    wrong_reads += rate * part.depth();
    reads = {reads.ref + part.ref, reads.alt + part.alt, reads.other + part.other};
  }
  const ErrorReads wrong{wrong_reads * fragments.depth() / reads.depth(), shape};
  const double log10_odds =
      std::log10(kAllelePrior / (kLogFractionRange * fragments.alt)) - wrong.log10_of(fragments.alt);
  verdict.quality = 10 * log10_sum(0, log10_odds);

  const bool is_in_repeat =
      rightmost_end(event.shifted(-ref.origin), ref.bases) > event.end() - ref.origin + event.length();
  if (verdict.quality < rules.min_quality) {
    verdict.filters.add(is_in_repeat ? VcfFilter::kSlippage : VcfFilter::kLowQual);
  } else if (is_biased ||
             std::ranges::any_of(counts.reads, [&](const Support& part) { return lacks_allele(part, reads); })) {
    verdict.filters.add(VcfFilter::kSharedError);
  }
  if (is_mismapped(counts, own.profile.best_mapq)) verdict.filters.add(VcfFilter::kForeignReads);
  verdict.fits_nuclear_copy =
      rules.is_mitochondrial && fits_nuclear_copy(fragments, own.checks.nuclear_depth.value_or(0));
  return verdict;
}

void filter_near_indels(std::span<TestedAllele> alleles) {
  constexpr int kMisalignedReach = 5;
  for (const TestedAllele& indel : alleles) {
    if (indel.is_snp()) continue;
    const auto from = [&](int pos) { return std::ranges::lower_bound(alleles, pos, {}, &TestedAllele::pos); };
    for (TestedAllele& other : std::span(from(indel.pos - kNeighbourReach), from(indel.pos + kNeighbourReach))) {
      if (&other == &indel || !other.span.padded(1).overlaps(indel.span.padded(kMisalignedReach))) continue;
      for (std::size_t sample = 0; sample < other.samples.size(); ++sample) {
        const SampleVerdict& common = indel.samples[sample];
        const double fraction = common.counts.fragments.fraction();
        if (fraction >= kCommonFraction && fraction > other.samples[sample].counts.fragments.fraction())
          other.samples[sample].filters.add(VcfFilter::kNearIndel);
      }
    }
  }
}

}  // namespace plait::fractions
