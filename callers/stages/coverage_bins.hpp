#pragma once
// Counts the depth and heterozygous SNPs in the bins of a tile.

#include "callers/stages/evidence.hpp"

namespace plait::stages {

/// A SNP counts as heterozygous in 3 reads or more, if they are from a seventh to under three quarters of the depth.
inline constexpr int kLeastHetReads = 3;
inline constexpr int kMostDepthPerHetRead = 7;

PLAIT_HD inline void add_read_to_bins(const reads::TileReads& tile, u32 index, std::span<model::CoverageBin> bins) {
  const reads::ReadHead& head = tile.heads[index];
  const Range aligned = reads::positions_of(tile[index], head.kept, false).within(tile.ref_of(head.segment).range());
  for (int bin = aligned.begin / model::kBinLength; bin * model::kBinLength < aligned.end && !aligned.empty(); ++bin) {
    atomic_add(bins[bin_index(tile.segments, head.segment, bin)].bases,
               aligned.within({bin * model::kBinLength, (bin + 1) * model::kBinLength}).length());
  }
}

/// Tests the allele of the first observation in `sorted`.
PLAIT_HD inline void add_if_het(const reads::TileReads& tile, std::span<const Observation> sorted,
                                std::span<model::CoverageBin> bins) {
  const Observation snp = sorted[0];
  u32 reads = 1;
  while (reads < sorted.size() && sorted[reads].key == snp.key) ++reads;
  if (reads < kLeastHetReads) return;
  const int segment = tile.heads[snp.read].segment;
  const int pos = allele_of(tile, snp, segment).pos;
  model::CoverageBin& bin = bins[bin_index(tile.segments, segment, pos / model::kBinLength)];
  if (u64{reads} * kMostDepthPerHetRead * model::kBinLength >= bin.bases &&
      is_deeper(tile, segment, pos, i64{reads} * 4 / 3))
    atomic_add(bin.hets, 1);
}

/// The result is kept. `designs` and `sorted` are in the executor's memory.
template <StepExecutor Executor>
std::span<const model::CoverageBin> count_coverage_bins(Executor& executor, const reads::TileReads& tile,
                                                        std::span<const model::Design> designs,
                                                        std::span<const Observation> sorted, std::size_t bin_count) {
  const std::span<model::CoverageBin> bins = executor.zero(executor.template keep<model::CoverageBin>(bin_count));
  if (bins.empty()) return bins;
  executor.each(tile.heads.size(), [=] PLAIT_STEP(u32 read) {
    const reads::ReadHead& head = tile.heads[read];
    if (head.mapq >= kTrustedMappingQuality && designs[head.library] == model::Design::kShotgun)
      add_read_to_bins(tile, read, bins);
  });
  executor.each(sorted.size(), [=] PLAIT_STEP(u32 i) {
    const bool is_first = i == 0 || sorted[i - 1].key != sorted[i].key;
    if (is_first && sorted[i].kind() == ObservationKind::kMismatch) add_if_het(tile, sorted.subspan(i), bins);
  });
  return bins;
}

/// A kept array by break: the sample's reads on the side of it that is aligned, and 0 for one of another sample.
template <StepExecutor Executor>
std::span<const int> count_at_breaks(Executor& executor, const reads::TileReads& tile) {
  const std::span<int> depths = executor.template keep<int>(tile.breaks.size());
  executor.each(depths.size(), [=] PLAIT_STEP(u32 index) {
    const reads::Break own = tile.breaks[index];
    const int pos = own.kind == reads::Break::Kind::kClipBefore ? own.span.end : own.span.begin;
    const Extent near = own.sample == tile.sample ? tile.near(own.segment, {pos, pos + 1}) : Extent();
    int depth = 0;
    for (const reads::ReadHead& head : near.of(tile.heads)) depth += head.reach.contains(pos) ? 1 : 0;
    depths[index] = depth;
  });
  return depths;
}

/// Counts the tile's reads with MAPQ 255, in a kept array of one element.
template <StepExecutor Executor>
std::span<const u32> count_without_mapq(Executor& executor, const reads::TileReads& tile) {
  const std::span<u32> total = executor.zero(executor.template keep<u32>(1));
  executor.each(tile.heads.size(), [=] PLAIT_STEP(u32 read) {
    if (tile.heads[read].mapq == reads::kMissing) atomic_add(total[0], 1);
  });
  return total;
}

}  // namespace plait::stages
