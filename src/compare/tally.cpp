#include "src/compare/tally.hpp"

#include <algorithm>
#include <bit>
#include <ranges>
#include <utility>

namespace plait::compare {
namespace {

/// Rounds down to eight significant bits, which keeps integers up to 256 exact and bounds the points of a curve.
float threshold_under(float score) {
  constexpr u32 kDropped = 0xffff;
  const auto bits = std::bit_cast<u32>(score);
  return std::bit_cast<float>((score < 0 ? bits + kDropped : bits) & ~kDropped);
}

}  // namespace

void Tally::count(const LoadedPiece& piece, const std::array<const Verdicts*, 2>& verdicts, const Strata& strata,
                  const CallSet& query) {
  std::vector<int> found;
  for (int index = 0; index < size_of(piece.items); ++index) {
    const Item& item = piece.items[index];
    const Verdict& unfiltered = verdicts[kAll]->of_items[index];
    const Verdict& passing = verdicts[kPass]->of_items[index];
    if (unfiltered.decision == Decision::kLeftOut && passing.decision == Decision::kLeftOut) continue;
    strata.find(piece, item, found);
    count_item(item, kAll, unfiltered, found);
    count_item(item, kPass, passing, found);
    if (item.side == kQuery) count_claims(*item.call, unfiltered);
    complex_records += unfiltered.too_complex ? 1 : 0;
    if (passing.decision != Decision::kFalse || listed_errors.size() >= kMaxListedErrors) continue;
    listed_errors.push_back({piece.contig, item, passing.match_kind,
                             item.side == kTruth ? explain_miss(piece, index, verdicts, query) : Miss{}});
  }
  complex_clusters = complex_records > 0 ? verdicts[kAll]->complex_clusters : 0;
  contig_ = piece.contig;
  phased_ = verdicts[kPass]->phased;
}

void Tally::count_item(const Item& item, Filter filter, const Verdict& verdict, std::span<const int> strata) {
  if (verdict.decision == Decision::kLeftOut) return;
  const auto add_to = [&](int stratum) {
    cells_[stratum][filter][static_cast<int>(item.traits.subtype)].add(item, verdict);
  };
  std::ranges::for_each(strata, add_to);
  if (const std::optional<int> stratum = Strata::of(verdict.containment)) add_to(*stratum);
  if (!std::isnan(verdict.score))
    by_score_[filter][item.traits.type()][threshold_under(verdict.score)].add(item, verdict);
}

void Tally::count_claims(const Call& call, const Verdict& verdict) {
  if (verdict.decision != Decision::kTrue && verdict.decision != Decision::kFalse) return;
  for (const Claim claim : kClaims) {
    const float phred = claim == kQuality ? call.quality : call.genotype_quality;
    if (std::isnan(phred) || phred < 0) continue;
    CalibrationBin& bin =
        claims[claim][static_cast<int>(std::min<float>(phred / CalibrationBin::kWidth, CalibrationBin::kCount - 1))];
    const bool allele_is_enough = claim == kQuality && verdict.match_kind == MatchKind::kAllele;
    ++bin.calls;
    bin.wrong += verdict.decision == Decision::kFalse && !allele_is_enough ? 1 : 0;
    bin.claimed += std::pow(10.0, -phred / 10.0);
  }
}

void Tally::add(const Tally& later) {
  for (const Filter filter : kFilters) {
    for (std::size_t stratum = 0; stratum < cells_.size(); ++stratum) {
      for (std::size_t subtype = 0; subtype < kSubtypeNames.size(); ++subtype)
        cells_[stratum][filter][subtype] += later.cells_[stratum][filter][subtype];
    }
    for (const Type type : kTypes) {
      for (const auto& [threshold, counts] : later.by_score_[filter][type])
        by_score_[filter][type][threshold] += counts;
    }
  }
  for (const Claim claim : kClaims) {
    for (int index = 0; index < CalibrationBin::kCount; ++index) {
      CalibrationBin& bin = claims[claim][index];
      const CalibrationBin& other = later.claims[claim][index];
      bin = {bin.calls + other.calls, bin.wrong + other.wrong, bin.claimed + other.claimed};
    }
  }
  complex_clusters += later.complex_clusters;
  complex_records += later.complex_records;
  std::copy_n(later.listed_errors.begin(),
              std::min(later.listed_errors.size(), kMaxListedErrors - listed_errors.size()),
              std::back_inserter(listed_errors));

  // A switch error is a change in relative phase between consecutive sites of the same pair of phase sets.
  if (std::exchange(contig_, later.contig_) != later.contig_) last_swapped_ = {};
  for (const PhasedSite& site : later.phased_) {
    const auto [last, is_first] = last_swapped_.try_emplace(site.phase_sets, site.swapped);
    phased_pairs += is_first ? 0 : 1;
    switches += std::exchange(last->second, site.swapped) != site.swapped ? 1 : 0;
  }
}

Counts Tally::of(Filter filter, Type type, int stratum) const {
  if (type == kSnp) return of(filter, Subtype::kSnp, stratum);
  Counts sum;
  for (const Counts& counts : std::span(cells_[stratum][filter]).subspan(1)) sum += counts;
  return sum;
}

std::vector<CurvePoint> Tally::curve(Filter filter, Type type) const {
  const Records truth = of(filter, type).truth();
  std::vector<CurvePoint> points;
  Counts kept;
  for (const auto& [threshold, counts] : std::views::reverse(by_score_[filter][type])) {
    kept += counts;
    kept.truth_fn = truth;
    kept.truth_fn -= kept.truth_tp;
    points.push_back({threshold, kept});
  }
  return points;
}

}  // namespace plait::compare
