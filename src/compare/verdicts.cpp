#include "src/compare/verdicts.hpp"

#include <algorithm>
#include <limits>
#include <optional>

#include "src/compare/matcher.hpp"

namespace plait::compare {
namespace {

/// Some of a piece's items, matched.
struct Round {
  std::vector<int> items;
  std::vector<Entry> entries;
  MatchCounts counts;

  template <class Takes>
  Round(const LoadedPiece& piece, MatchLevel level, Takes takes) {
    for (int index = 0; index < size_of(piece.items); ++index) {
      if (!takes(index)) continue;
      items.push_back(index);
      entries.push_back({piece.items[index].call, piece.items[index].side});
    }
    counts = match(entries, piece.ref, level);
  }
};

/// A matched query call is counted, and confident, if the truth that it spells is, wherever it lies itself.
struct Block {
  bool counted = false;
  bool confident = false;
  float score = std::numeric_limits<float>::infinity();
  std::optional<Placing> placing;

  void add(const Item& item) {
    placing = placing.value_or(item.placing) == item.placing ? item.placing : Placing::kBoundary;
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
  for (std::size_t index = 0; index < round.entries.size(); ++index) {
    if (round.entries[index].matched()) blocks[round.entries[index].block].add(piece.items[round.items[index]]);
  }
  std::vector<Verdict> verdicts(piece.items.size());
  for (std::size_t index = 0; index < round.entries.size(); ++index) {
    const Entry& entry = round.entries[index];
    const Item& item = piece.items[round.items[index]];
    Verdict& verdict = verdicts[round.items[index]];
    verdict = {decision_of(item.counted, item.confident, entry.matched() ? Decision::kTrue : Decision::kFalse),
               entry.matched() ? Likeness::kGenotype : Likeness::kNone, entry.cut_short,
               item.side == kQuery ? item.call->score : NAN};
    verdict.placing = item.placing;
    if (!entry.matched()) continue;
    const Block& block = blocks[entry.block];
    verdict.match = entry.block;
    verdict.placing = block.placing.value_or(item.placing);
    if (item.side == kTruth) verdict.score = block.score;
    if (item.side == kQuery) verdict.decision = decision_of(block.counted, block.confident, Decision::kTrue);
  }
  return verdicts;
}

void mark_likenesses(const Round& leftovers, std::vector<Verdict>& verdicts) {
  const std::vector<Entry>& entries = leftovers.entries;
  const auto mark = [&](int index, bool near) {
    if (entries[index].matched()) verdicts[leftovers.items[index]].match = entries[index].block;
    if (near || entries[index].matched())
      verdicts[leftovers.items[index]].likeness = entries[index].matched() ? Likeness::kAllele : Likeness::kNearby;
  };
  std::array<int, 2> last_end = {-kNearby - 1, -kNearby - 1};
  for (int index = 0; index < size_of(entries); ++index) {
    const Entry& entry = entries[index];
    mark(index, entry.call->pos - kNearby < last_end[1 - entry.side]);
    last_end[entry.side] = std::max(last_end[entry.side], entry.call->ref_range().end);
  }
  std::array<int, 2> next_pos = {std::numeric_limits<int>::max(), std::numeric_limits<int>::max()};
  for (int index = size_of(entries) - 1; index >= 0; --index) {
    const Entry& entry = entries[index];
    mark(index, next_pos[1 - entry.side] - kNearby < entry.call->ref_range().end);
    next_pos[entry.side] = entry.call->pos;
  }
}

/// Pairs each phased query het with the nearest phased truth het of its block.
std::vector<PhasedSite> phased_sites(const Round& round, const std::vector<Verdict>& verdicts) {
  std::vector<const Entry*> hets;
  for (std::size_t index = 0; index < round.entries.size(); ++index) {
    const Call& call = *round.entries[index].call;
    if (verdicts[round.items[index]].decision == Decision::kTrue && call.phased &&
        call.genotype[0] != call.genotype[1]) {
      hets.push_back(&round.entries[index]);
    }
  }
  std::ranges::sort(hets, {}, [](const Entry* het) { return std::tuple(het->block, het->side, het); });
  std::vector<PhasedSite> sites;
  for (const Entry* query : hets) {
    if (query->side != kQuery) continue;
    const auto of_side = [&](Side side) {
      return std::ranges::equal_range(hets, std::pair(query->block, side), {},
                                      [](const Entry* het) { return std::pair(het->block, het->side); });
    };
    // Indels in one repeat may replay alike in either phase.
    const auto is_open = [](const auto& own) {
      return std::ranges::count_if(own, [](const Entry* het) { return traits_of(*het->call).type() == kIndel; }) > 1;
    };
    const auto truths = of_side(kTruth);
    if (truths.empty() || is_open(truths) || is_open(of_side(kQuery))) continue;
    const Entry* truth =
        std::ranges::min(truths, {}, [&](const Entry* het) { return std::abs(het->call->pos - query->call->pos); });
    sites.push_back({(u64{truth->call->phase_set} << 32) | query->call->phase_set, truth->flipped != query->flipped});
  }
  return sites;
}

}  // namespace

Verdicts judge(const LoadedPiece& piece, Filter filter) {
  const auto takes_part = [&](int index) { return filter == kAll || piece.items[index].call->filter == 0; };
  const Round genotypes(piece, MatchLevel::kGenotype, takes_part);
  std::vector<Verdict> verdicts = verdicts_of(genotypes, piece);
  const Round alleles(piece, MatchLevel::kAllele,
                      [&](int index) { return takes_part(index) && verdicts[index].likeness == Likeness::kNone; });
  mark_likenesses(alleles, verdicts);
  std::vector<PhasedSite> phased = phased_sites(genotypes, verdicts);
  return {std::move(verdicts), std::move(phased), genotypes.counts.complex_clusters};
}

}  // namespace plait::compare
