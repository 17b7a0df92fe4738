#include "callers/pairhmm/scored_windows.hpp"

#include <algorithm>

#include "callers/pairhmm/likelihoods.hpp"

namespace plait::pairhmm {
namespace {

/// Gives `unexplained_likelihood` of each cost, as a product of table entries for the cost's digits.
void find_floors(std::span<const int> costs, std::span<double> floors) {
  constexpr int kDigitBits = 7;
  constexpr int kDigits = 3;
  constexpr int kBase = 1 << kDigitBits;
  /// The first table is for all higher digits. The others are relative to a cost of 0.
  static const auto tables = [] {
    std::array<std::array<double, kBase>, kDigits + 1> all{};
    for (int place = 0; place <= kDigits; ++place) {
      for (int digit = 0; digit < kBase; ++digit)
        all[place][digit] = model::unexplained_likelihood(digit << ((kDigits - place) * kDigitBits)) /
                            (place == 0 ? 1 : model::unexplained_likelihood(0));
    }
    return all;
  }();
  const double least = tables[0].back();
  for (std::size_t read = 0; read < costs.size(); ++read) {
    const int cost = std::clamp(costs[read], 0, (kBase << (kDigits * kDigitBits)) - 1);
    const auto factor = [&](int place) { return tables[place][(cost >> ((kDigits - place) * kDigitBits)) % kBase]; };
    floors[read] = std::max(least, (factor(0) * factor(1)) * (factor(2) * factor(3)));
  }
}

}  // namespace

std::pair<ScoredWindow, WindowDetail> ScoredWindows::take(const ScoredBatch& batch, int index, const Window& window,
                                                          int contig, RefView ref) {
  const BatchResultView& result = batch.result;
  const PairGroup& group = result.groups[index];
  WindowDetail detail{{}, {}, result.outcomes[index].status, batch.left_out[index]};
  floors_.resize(group.haplotypes.count > 0 ? group.reads.count : 0);
  find_floors(batch.costs.subspan(group.reads.first, floors_.size()), floors_);
  likelihoods_.resize(floors_.size() * group.haplotypes.count);
  if (!floors_.empty())
    detail.fp64_cells = to_likelihoods(result.pairs(batch.batch), group, result.sums, floors_, likelihoods_);
  detail.has_unexplained_reads = has_unexplained_reads(window, group);
  if (!batch.batch.windows.empty()) {
    detail.input = batch.batch[index];
    detail.sources = group.reads.of(batch.sources);
  }
  const std::span<const Event> events = result.outcomes[index].events.of(result.events);
  return {{.contig = contig,
           .origin = window.ref.begin,
           .owned = window.owned.shifted(-window.ref.begin),
           .ref = ref.of(window.ref),
           .events = events,
           .haplotypes = group.haplotypes.of(result.haplotype_events),
           .reads = group.reads.of(batch.summaries),
           .likelihoods = likelihoods_,
           .at_events = batch.at_events.subspan(batch.first_at_events[index], group.reads.count * events.size()),
           .core_length = window.core.length()},
          detail};
}

// A window without events has no likelihoods, so the soft clips that opened it count as unexplained.
bool ScoredWindows::has_unexplained_reads(const Window& window, const PairGroup& group) const {
  /// Such a read fits 10^10 times worse than its base qualities predict, as with three high-quality mismatches.
  constexpr double kAboveFloor = 1e5;
  constexpr int kLeastReads = 3;
  constexpr int kMostReadsPerUnexplained = 8;
  const std::size_t haplotypes = group.haplotypes.count;
  int unexplained = haplotypes == 0 ? window.clipped_reads : 0;
  for (std::size_t read = 0; read < floors_.size(); ++read) {
    // Most reads fit the first haplotype well enough.
    const auto fits = [&](double likelihood) { return likelihood >= kAboveFloor * floors_[read]; };
    const auto of_read = std::span(likelihoods_).subspan(read * haplotypes, haplotypes);
    unexplained += fits(of_read[0]) || fits(std::ranges::max(of_read)) ? 0 : 1;
  }
  return unexplained >= kLeastReads && unexplained * kMostReadsPerUnexplained >= static_cast<int>(group.reads.count);
}

}  // namespace plait::pairhmm
