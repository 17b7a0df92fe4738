#pragma once
// Sorts a tile's reads by sample, so that each sample of a cohort goes through the stages as if it were alone. Its
// windows and haplotypes are then its own, and the cost grows linearly with the samples.

#include "callers/stages/slicing.hpp"

namespace plait::stages {

/// Kept arrays. A sample's reads stay in their order.
struct ReadsBySample {
  std::span<const reads::ReadHead> heads;
  std::span<const u32> loaded_as;  ///< each head's index in the tile as it was loaded
  std::span<const u32> starts;     ///< [sample][segment], and the end
};

struct BySampleAndIndex {
  static constexpr std::array kBits = {48};
  PLAIT_HD static std::array<u64, 1> key(u64 item) { return {item}; }
};

template <StepExecutor Executor>
ReadsBySample group_by_sample(Executor& executor, const reads::TileReads& tile, int samples) {
  const std::span<u64> keys = executor.template scratch<u64>(tile.heads.size());
  executor.each(keys.size(), [=] PLAIT_STEP(u32 read) { keys[read] = (u64{tile.heads[read].sample} << 32) | read; });
  executor.template sort<BySampleAndIndex>(keys);
  const std::span<reads::ReadHead> heads = executor.template keep<reads::ReadHead>(keys.size());
  const std::span<u32> loaded_as = executor.template keep<u32>(keys.size());
  executor.each(keys.size(), [=] PLAIT_STEP(u32 index) {
    loaded_as[index] = static_cast<u32>(keys[index]);
    heads[index] = tile.heads[loaded_as[index]];
  });
  const auto segments = static_cast<u32>(tile.segments.size());
  const std::span<u32> starts = executor.template keep<u32>((std::size_t{segments} * samples) + 1);
  executor.each(starts.size(), [=] PLAIT_STEP(u32 index) {
    starts[index] = partition_point(
        whole(heads), [&](u32 read) { return (heads[read].sample * segments) + heads[read].segment < index; });
  });
  return {heads, loaded_as, starts};
}

/// Makes the slices name their reads by the indices that the loader knows. It does nothing if `loaded_as` is empty.
template <StepExecutor Executor>
void number_as_loaded(Executor& executor, std::span<const u32> loaded_as, std::span<SliceSource> sources) {
  executor.each(loaded_as.empty() ? 0 : sources.size(), [=] PLAIT_STEP(u32 index) {
    SliceSource& source = sources[index];
    source.read = loaded_as[source.read];
    if (source.overlap_mate != kNoRead) source.overlap_mate = loaded_as[source.overlap_mate];
  });
}

}  // namespace plait::stages
