#pragma once
// Turns the pair-HMM's results for a batch into what the genotyper needs, one window at a time.

#include "callers/pairhmm/likelihoods.hpp"
#include "callers/stages/slicing.hpp"
#include "plait/detail/exec/host_memory.hpp"
#include "plait/detail/exec/workspace.hpp"

namespace plait::pairhmm {

struct BatchScores {
  BatchResultView result;
  std::span<const u64> first_at_events;    ///< by window
  std::span<const ReadAtEvent> at_events;  ///< [slice][event] in each window
  std::span<const ReadSummary> summaries;  ///< by slice
  std::span<const int> costs;              ///< by slice
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const i8> tags{};  ///< by slice, once the reads are phased; see ScoredWindow
};

struct ReadLikelihoods {
  std::span<const double> floors;  ///< by read: its likelihood if it comes from none of the haplotypes
  std::span<double> likelihoods;   ///< [read][haplotype], with the floors added
  bool need_fp64 = false;          ///< some are not right yet: see `redo_in_fp64`
};

/// One window's part of a batch.
class WindowScores {
 public:
  /// `batch` must outlive it.
  PLAIT_HD WindowScores(const BatchScores& batch, u32 index) : batch_(&batch), index_(index) {}

  [[nodiscard]] PLAIT_HD const PairGroup& group() const { return batch_->result.groups[index_]; }
  [[nodiscard]] PLAIT_HD int haplotypes() const { return static_cast<int>(group().haplotypes.count); }

  /// They are empty for a window without haplotypes.
  template <LaneGroup Lanes>
  PLAIT_HD ReadLikelihoods likelihoods(Lanes lanes, Workspace& memory) const {
    const int count = haplotypes();
    const int reads = count > 0 ? static_cast<int>(group().reads.count) : 0;
    const int* costs = batch_->costs.data() + group().reads.first;
    const float* sums = batch_->result.sums.data() + group().first_pair;
    const std::span<const double> floors =
        memory.fill(lanes, reads, [=](int read) { return model::unexplained_likelihood(costs[read]); });
    const std::span<double> all = memory.take<double>(static_cast<std::size_t>(reads) * count);
    const int doubtful = count_where(lanes, reads, [=](int read) {
      bool are_trusted = true;
      for (int pair = read * count; pair < (read + 1) * count; ++pair) {
        all[pair] = likelihood_of(sums[pair], floors[read]);
        are_trusted &= is_trusted(sums[pair]);
      }
      return !are_trusted && floors[read] < kHidingFloor;
    });
    return {floors, all, doubtful > 0};
  }

  /// `ref` is the window's own. The result lacks the contig.
  [[nodiscard]] PLAIT_HD ScoredWindow window(const Window& window, Bases ref,
                                             std::span<const double> likelihoods) const {
    const BatchResultView& result = batch_->result;
    const std::span<const Event> events = result.outcomes[index_].events.of(result.events);
    return {
        .origin = window.ref.begin,
        .owned = window.owned.shifted(-window.ref.begin),
        .ref = ref,
        .events = events,
        .haplotypes = group().haplotypes.of(result.haplotype_events),
        .reads = group().reads.of(batch_->summaries),
        .likelihoods = likelihoods,
        .at_events = batch_->at_events.subspan(batch_->first_at_events[index_], group().reads.count * events.size()),
        .core_length = window.core.length(),
        .tags = batch_->tags.empty() ? batch_->tags : group().reads.of(batch_->tags)};
  }

 private:
  const BatchScores* batch_;
  u32 index_;
};

/// Whether many reads fit none of the haplotypes. A window without events has no likelihoods, so the soft clips that
/// opened it count as unexplained.
template <LaneGroup Lanes>
PLAIT_HD bool has_unexplained_reads(Lanes lanes, const Window& window, const ScoredWindow& scored,
                                    std::span<const double> floors) {
  /// Such a read fits 10^10 times worse than its base qualities predict, as with three high-quality mismatches.
  constexpr double kAboveFloor = 1e5;
  constexpr int kLeastReads = 3;
  constexpr int kMostReadsPerUnexplained = 8;
  const std::size_t haplotypes = scored.haplotypes.size();
  const auto is_unexplained = [=, likelihoods = scored.likelihoods](int read) {
    std::size_t h = 0;
    while (h < haplotypes && likelihoods[(read * haplotypes) + h] < kAboveFloor * floors[read]) ++h;
    return h == haplotypes;
  };
  const int unexplained = haplotypes == 0 ? window.clipped_reads : count_where(lanes, size_of(floors), is_unexplained);
  return unexplained >= kLeastReads && unexplained * kMostReadsPerUnexplained >= size_of(scored.reads);
}

/// What a device returns for the windows of a tile. If it has called them all, the scores have only the windows'
/// outcomes and events.
struct ScoredBatch : BatchScores {
  std::span<const stages::LeftOut> left_out;  ///< by window
  /// These two, and the haplotypes' bases, are there only if they were asked for or a pair may need fp64.
  WindowBatchView batch;
  std::span<const stages::SliceSource> sources;
  u64 haplotypes = 0;
  u64 cells = 0;
  double slicing_seconds = 0;
  double assembly_seconds = 0;
  double pair_hmm_seconds = 0;
  double calling_seconds = 0;
};

/// How a window's scoring went, beyond what the genotyper needs.
struct WindowDetail {
  WindowInput input;                             ///< empty unless the batch has its reads
  std::span<const stages::SliceSource> sources;  ///< for `input.slices`
  AssemblyStatus status;
  stages::LeftOut left_out;
  bool has_unexplained_reads = false;
  u64 fp64_cells = 0;
};

/// Takes windows from a batch on the host.
class ScoredWindows {
 public:
  /// For `window`, the one at `index` in the batch. `ref` is its segment's. The result is valid until the next call.
  std::pair<ScoredWindow, WindowDetail> take(const ScoredBatch& batch, int index, const Window& window, int contig,
                                             RefView ref);

 private:
  Arena arena_ = host_arena();
};

}  // namespace plait::pairhmm
