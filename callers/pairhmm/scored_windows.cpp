#include "callers/pairhmm/scored_windows.hpp"

namespace plait::pairhmm {

std::pair<ScoredWindow, WindowDetail> ScoredWindows::take(const ScoredBatch& batch, int index, const Window& window,
                                                          int contig, RefView ref) {
  arena_.clear();
  Workspace memory(arena_);
  const WindowScores scores(batch, index);
  const ReadLikelihoods reads = scores.likelihoods(SerialLanes(), memory);
  WindowDetail detail{{}, {}, batch.result.outcomes[index].status, batch.left_out[index]};
  if (reads.need_fp64)
    detail.fp64_cells = redo_in_fp64(batch.result.pairs(batch.batch), scores.group(), batch.result.sums, reads.floors,
                                     reads.likelihoods);
  ScoredWindow scored = scores.window(window, ref.of(window.ref), reads.likelihoods);
  scored.contig = contig;
  detail.has_unexplained_reads = has_unexplained_reads(SerialLanes(), window, scored, reads.floors);
  if (!batch.batch.windows.empty()) {
    detail.input = batch.batch[index];
    detail.sources = scores.group().reads.of(batch.sources);
  }
  return {scored, detail};
}

}  // namespace plait::pairhmm
