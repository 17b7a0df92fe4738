#include "src/compare/verdicts.hpp"

#include <algorithm>
#include <limits>
#include <optional>
#include <ranges>

#include "src/compare/matcher.hpp"

namespace plait::compare {
namespace {

/// One round of matching, over the items for which `takes(index)` is true.
struct Round {
  std::vector<Entry> entries;
  MatchCounts counts;

  template <class Takes>
  Round(const LoadedPiece& piece, MatchLevel level, Takes takes) {
    for (int index = 0; index < size_of(piece.items); ++index) {
      if (takes(index)) entries.push_back({piece.items[index].call, piece.items[index].side, index});
    }
    counts = match(entries, piece.ref, level);
  }
};

/// Calls that match together. Its query calls are counted, and confident, if any of its truth calls is.
struct Block {
  bool counted = false;
  bool confident = false;
  float score = std::numeric_limits<float>::infinity();
  std::optional<Containment> containment;

  void add(const Item& item) {
    containment =
        containment.value_or(item.containment) == item.containment ? item.containment : Containment::kBoundary;
    if (item.side == kTruth) {
      counted = counted || item.counted;
      confident = confident || item.confident;
    } else if (std::isnan(item.call->score) || item.call->score < score) {
      score = item.call->score;
    }
  }
};

Decision decision_of(bool counted, bool confident, Decision within) {
  if (!counted) return Decision::kLeftOut;
  return confident ? within : Decision::kUnknown;
}

std::vector<Verdict> verdicts_of(const Round& round, const LoadedPiece& piece) {
  std::vector<Block> blocks(round.counts.blocks);
  for (const Entry& entry : round.entries) {
    if (entry.matched()) blocks[entry.block].add(piece.items[entry.item]);
  }
  std::vector<Verdict> verdicts(piece.items.size());
  for (const Entry& entry : round.entries) {
    const Item& item = piece.items[entry.item];
    Verdict& verdict = verdicts[entry.item];
    verdict = {decision_of(item.counted, item.confident, entry.matched() ? Decision::kTrue : Decision::kFalse),
               entry.matched() ? MatchKind::kGenotype : MatchKind::kNone, entry.too_complex,
               item.side == kQuery ? item.call->score : NAN};
    verdict.containment = item.containment;
    if (!entry.matched()) continue;
    const Block& block = blocks[entry.block];
    verdict.match = entry.block;
    verdict.containment = block.containment.value_or(item.containment);
    if (item.side == kTruth) verdict.score = block.score;
    if (item.side == kQuery) verdict.decision = decision_of(block.counted, block.confident, Decision::kTrue);
  }
  return verdicts;
}

/// Marks the allele matches of the haploid round, and the other calls that lie near one of the other side.
void mark_match_kinds(const std::vector<Entry>& entries, std::vector<Verdict>& verdicts) {
  std::array<int, 2> last_end = {-kNearbyBases - 1, -kNearbyBases - 1};
  for (const Entry& entry : entries) {
    if (entry.call->pos - kNearbyBases < last_end[1 - entry.side]) verdicts[entry.item].match_kind = MatchKind::kNearby;
    last_end[entry.side] = std::max(last_end[entry.side], entry.call->ref_range().end);
  }
  std::array<int, 2> next_pos = {std::numeric_limits<int>::max(), std::numeric_limits<int>::max()};
  for (const Entry& entry : std::views::reverse(entries)) {
    Verdict& verdict = verdicts[entry.item];
    if (next_pos[1 - entry.side] - kNearbyBases < entry.call->ref_range().end) verdict.match_kind = MatchKind::kNearby;
    next_pos[entry.side] = entry.call->pos;
    if (!entry.matched()) continue;
    verdict.match = entry.block;
    verdict.match_kind = MatchKind::kAllele;
  }
}

/// Pairs each phased query het with the nearest phased truth het of its block.
std::vector<PhasedSite> phased_sites(const Round& round, const std::vector<Verdict>& verdicts) {
  std::vector<const Entry*> hets;
  for (const Entry& entry : round.entries) {
    const Call& call = *entry.call;
    if (verdicts[entry.item].decision == Decision::kTrue && call.phased && call.genotype[0] != call.genotype[1])
      hets.push_back(&entry);
  }
  std::ranges::sort(hets, {}, [](const Entry* het) { return std::tuple(het->block, het->side, het); });
  std::vector<PhasedSite> sites;
  for (const Entry* query : hets) {
    if (query->side != kQuery) continue;
    const auto of_side = [&](Side side) {
      return std::ranges::equal_range(hets, std::pair(query->block, side), {},
                                      [](const Entry* het) { return std::pair(het->block, het->side); });
    };
    // Several indels in one repeat may give the same haplotypes in either phase.
    const auto is_ambiguous = [](const auto& calls) {
      return std::ranges::count_if(calls, [](const Entry* het) { return traits_of(*het->call).type() == kIndel; }) > 1;
    };
    const auto truths = of_side(kTruth);
    if (truths.empty() || is_ambiguous(truths) || is_ambiguous(of_side(kQuery))) continue;
    const Entry* truth =
        std::ranges::min(truths, {}, [&](const Entry* het) { return std::abs(het->call->pos - query->call->pos); });
    sites.push_back({(u64{truth->call->phase_set} << 32) | query->call->phase_set, truth->flipped != query->flipped});
  }
  return sites;
}

}  // namespace

Verdicts decide(const LoadedPiece& piece, Filter filter) {
  const auto takes_part = [&](int index) { return filter == kAll || piece.items[index].call->filter == 0; };
  const Round genotypes(piece, MatchLevel::kGenotype, takes_part);
  std::vector<Verdict> verdicts = verdicts_of(genotypes, piece);
  const Round alleles(piece, MatchLevel::kAllele,
                      [&](int index) { return takes_part(index) && verdicts[index].match_kind == MatchKind::kNone; });
  mark_match_kinds(alleles.entries, verdicts);
  std::vector<PhasedSite> phased = phased_sites(genotypes, verdicts);
  return {std::move(verdicts), std::move(phased), genotypes.counts.complex_clusters};
}

}  // namespace plait::compare
