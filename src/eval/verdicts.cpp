#include "src/eval/verdicts.hpp"

#include <algorithm>
#include <limits>

#include "src/eval/matcher.hpp"

namespace plait::eval {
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

struct Block {
  bool confident = false;
  float score = std::numeric_limits<float>::infinity();
};

/// A matched query call is as confident as the truth that it spells, wherever it lies itself.
void apply(const Round& round, const LoadedPiece& piece, Likeness likeness, std::vector<Verdict>& verdicts) {
  std::vector<Block> blocks(round.counts.blocks);
  for (std::size_t index = 0; index < round.entries.size(); ++index) {
    const Entry& entry = round.entries[index];
    if (!entry.matched()) continue;
    Block& block = blocks[entry.block];
    if (entry.side == kTruth) block.confident = block.confident || piece.items[round.items[index]].confident;
    if (entry.side == kQuery && (std::isnan(entry.call->score) || entry.call->score < block.score)) {
      block.score = entry.call->score;
    }
  }
  for (std::size_t index = 0; index < round.entries.size(); ++index) {
    const Entry& entry = round.entries[index];
    Verdict& verdict = verdicts[round.items[index]];
    bool confident = piece.items[round.items[index]].confident;
    if (likeness == Likeness::kGenotype) verdict.cut_short = entry.cut_short;
    verdict.score = entry.side == kQuery ? entry.call->score : NAN;
    if (entry.matched()) verdict.likeness = likeness;
    if (entry.matched() && likeness == Likeness::kGenotype) {
      if (entry.side == kTruth) verdict.score = blocks[entry.block].score;
      if (entry.side == kQuery) confident = blocks[entry.block].confident;
    }
    verdict.decision = verdict.likeness == Likeness::kGenotype ? Decision::kTrue : Decision::kFalse;
    if (!confident) verdict.decision = Decision::kUnknown;
  }
}

void mark_nearby(const Round& leftovers, std::vector<Verdict>& verdicts) {
  const std::vector<Entry>& entries = leftovers.entries;
  const auto mark = [&](int index, bool near) {
    if (near && !entries[index].matched()) verdicts[leftovers.items[index]].likeness = Likeness::kNearby;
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
    const auto truths = std::ranges::equal_range(hets, std::pair(query->block, kTruth), {},
                                                 [](const Entry* het) { return std::pair(het->block, het->side); });
    if (truths.empty()) continue;
    const Entry* truth =
        std::ranges::min(truths, {}, [&](const Entry* het) { return std::abs(het->call->pos - query->call->pos); });
    sites.push_back({(u64{truth->call->phase_set} << 32) | query->call->phase_set, truth->flipped != query->flipped});
  }
  return sites;
}

}  // namespace

Verdicts judge(const LoadedPiece& piece, Filter filter) {
  std::vector<Verdict> verdicts(piece.items.size());
  const auto takes_part = [&](int index) { return filter == kAll || piece.items[index].call->filter == 0; };
  const Round genotypes(piece, MatchLevel::kGenotype, takes_part);
  apply(genotypes, piece, Likeness::kGenotype, verdicts);
  const Round alleles(piece, MatchLevel::kAllele,
                      [&](int index) { return takes_part(index) && verdicts[index].likeness == Likeness::kNone; });
  apply(alleles, piece, Likeness::kAllele, verdicts);
  mark_nearby(alleles, verdicts);
  for (std::size_t index = 0; index < verdicts.size(); ++index) {
    if (!piece.items[index].counted) verdicts[index] = {};
  }
  std::vector<PhasedSite> phased = phased_sites(genotypes, verdicts);
  return {std::move(verdicts), std::move(phased), genotypes.counts.complex_clusters};
}

}  // namespace plait::eval
