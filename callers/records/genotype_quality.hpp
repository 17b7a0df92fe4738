#pragma once
// GQ, which allows for more than the posteriors do (docs/model.md).

#include "callers/genotype/window_genotypes.hpp"
#include "plait/detail/exec/executor.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// The repeat with this period that has the base at `pos` and the one a period later. It is empty if those differ.
PLAIT_HD inline Range repeat_from(Bases ref, int pos, int period) {
  const auto repeats = [&](int at) {
    return at >= 0 && at + period < size_of(ref) && ref[at] == ref[at + period] && ref[at] != kN;
  };
  if (!repeats(pos)) return {};
  Range run{pos, pos + 1};
  while (repeats(run.begin - 1)) --run.begin;
  while (repeats(run.end)) ++run.end;
  return {run.begin, run.end + period};
}

template <LaneGroup Lanes>
PLAIT_HD bool touches_long_repeat(Lanes lanes, Bases ref, int pos) {
  constexpr int kLongRepeatBases = 32;
  // A long repeat that touches the position has half of its least length on one side of it.
  constexpr int kHalf = kLongRepeatBases / 2;
  static_assert(kHalf >= kMaxRepeatPeriod + 8);
  const auto is_long = [&](int attempt) {
    const int first = attempt % 2 == 0 ? pos - kHalf : pos + 1;
    const int period = 1 + (attempt / 2);
    if (first < 0 || first + kHalf > size_of(ref) || load_word(&ref[first]) != load_word(&ref[first + period]))
      return false;
    const Range repeat = repeat_from(ref, first, period);
    return repeat.length() >= kLongRepeatBases && repeat.padded(1).contains(pos);
  };
  return mask_where(lanes, 2 * kMaxRepeatPeriod, is_long) != 0;
}

/// The probability that all of a haplotype's reads were mismapped to or from a paralog, which nothing in the window
/// would show. `mapq` is the mean on BWA's scale.
PLAIT_HD inline double mismapping_probability(double mapq) {
  constexpr double kDoubtfulMapq = 30;
  constexpr double kNearlyUniqueMapq = 58;
  constexpr double kPhredIfDoubtful = 10;
  constexpr double kPhredPerMapq = 0.75;
  if (mapq >= kNearlyUniqueMapq) return 0;
  return probability_of(kPhredIfDoubtful + (kPhredPerMapq * max_of(0.0, mapq - kDoubtfulMapq)));
}

/// The odds that a long read has the wrong length of a repeat at or beside `pos`, in the sample's best library.
PLAIT_HD inline double wrong_length_odds(std::span<const model::GapTables> libraries, Bases sequence, int pos) {
  constexpr double kMost = 2;
  const Range near = Range{pos, pos + 1}.padded(1).within({0, size_of(sequence)});
  double odds = 0;
  each_repeat_over(sequence, near, [&](Range range, int period) {
    if (range.end <= near.begin || range.begin >= near.end) return;
    const Repeat repeat{period, range.length()};
    const int units = min_of(repeat.length / period, model::kMaxRepeatUnits);
    double in_best = kMost;
    for (const model::GapTables& gaps : libraries) {
      const u8 extension = gaps.extension[period - 1];
      in_best = min_of(in_best, model::stutter_rate(period, units, gaps.insertion[repeat], extension) +
                                    model::stutter_rate(period, units, gaps.deletion[repeat], extension));
    }
    odds = max_of(odds, in_best);
  });
  return odds;
}

/// The same on a haplotype, whose SNPs and one-base gaps may join two repeats of the reference into a longer one.
PLAIT_OUTLINED inline double wrong_length_odds(const genotype::WindowGenotypes& genotyped, int haplotype, int pos) {
  constexpr int kFlank = 32;
  const ScoredWindow& window = *genotyped.window;
  const Range around = Range{pos, pos}.padded(kFlank).within({0, size_of(window.ref)});
  u64 applied = 0;
  int place = pos - around.begin;
  for (u64 left = window.haplotypes[haplotype]; left != 0; left &= left - 1) {
    const Event& event = window.events[lowest_bit(left)];
    if (event.length() > 1 || !around.contains(event.pos)) continue;
    applied |= bit(lowest_bit(left));
    if (event.anchor() < pos) place += event.alt_length - event.ref_length;
  }
  if (applied == 0) return 0;
  // Each base has at most one insertion before it.
  std::array<u8, std::size_t{4} * kFlank> bases{};
  std::size_t length = 0;
  apply_events(window.ref, around, window.events, applied, [&](u8 base) { bases[length++] = base; });
  return wrong_length_odds(genotyped.rates->gaps, {bases.data(), length}, place);
}

/// In a repeat where long reads often have the wrong length, this is the probability that those of one locus have one
/// wrong length more often than the right one. No depth would show that.
PLAIT_HD inline double biased_length_probability(const genotype::WindowGenotypes& genotyped,
                                                 const genotype::Site& site) {
  constexpr double kIfEvenOdds = 0.3;
  constexpr double kMost = 0.6;
  if (genotyped.rates->platform == Platform::kShort) return 0;
  double odds = wrong_length_odds(genotyped.rates->gaps, genotyped.window->ref, site.pos);
  for (const int haplotype : genotyped.members())
    odds = max_of(odds, wrong_length_odds(genotyped, haplotype, site.pos));
  return min_of(kMost, kIfEvenOdds * odds * odds * (genotyped.rates->platform == Platform::kNanopore ? 1 : odds));
}

/// `decided_fragments` favour some allele, and `mapq` is the mean of all at the site, on BWA's scale.
template <LaneGroup Lanes>
PLAIT_HD int genotype_quality(Lanes lanes, const genotype::WindowGenotypes& genotyped, int index, int decided_fragments,
                              double mapq) {
  /// In a long repeat, which reads seldom span, the true allele may not be among the candidates.
  constexpr double kMissingWithOneFragment = 0.05;
  constexpr double kBeyondMaxQuality = 1e-10;
  const genotype::Site& site = genotyped.sites[index];
  const double other =
      genotyped.final_at(index).other_than(genotype::site_genotype(site, genotyped.members())).to_double();
  const double missing =
      touches_long_repeat(lanes, genotyped.window->ref, site.pos) ? kMissingWithOneFragment / decided_fragments : 0;
  const double error = other + missing + biased_length_probability(genotyped, site) + mismapping_probability(mapq);
  return error < kBeyondMaxQuality ? kMaxGenotypeQuality : clamp_to(phred_of(error), 0, kMaxGenotypeQuality);
}

/// Caps the GQ of an uncalled site by its PLs, as in a reference block. The prior holds for a random position, but this
/// one was picked for its evidence. `genotype` ascends.
PLAIT_HD inline int quality_without_prior(int quality, std::span<const int> genotype,
                                          std::span<const int> likelihoods) {
  if (likelihoods.size() < 2) return quality;
  const int called = multiset_index(genotype);
  for (int index = 0; index < size_of(likelihoods); ++index) {
    if (index != called) quality = clamp_to(likelihoods[index] - likelihoods[called], 0, quality);
  }
  return quality;
}

/// The same for the site's unlisted alleles, which have no PLs.
PLAIT_HD inline int quality_without_prior(int quality, const genotype::WindowGenotypes& genotyped, int site) {
  const genotype::SitePosteriors posteriors = genotyped.plain_at(site);
  const int called = genotype::site_genotype(genotyped.sites[site], genotyped.members());
  Wide rival;
  for (int other = 0; other < posteriors.count(); ++other)
    rival = other == called ? rival : max_of(rival, posteriors.likelihood(other));
  const double odds = (rival / posteriors.likelihood(called)).log10();
  return odds > -quality / 10.0 ? max_of(0, phred_of_log10(odds)) : quality;
}

}  // namespace plait::records
