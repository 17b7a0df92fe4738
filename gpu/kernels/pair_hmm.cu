#include "gpu/kernels/kernels.cuh"
#include "gpu/kernels/read_team.cuh"

namespace plait::gpu::kernels {
namespace {

struct TeamShape {
  int lanes;
  int rows;
};

constexpr int kBins = 10;

/// A read goes to the first bin whose teams hold it.
PLAIT_HD constexpr TeamShape shape_of(int bin) {
  constexpr std::array<TeamShape, kBins> kShapes = {
      {{2, 16}, {4, 12}, {4, 16}, {4, 20}, {8, 12}, {8, 16}, {8, 20}, {16, 12}, {16, 16}, {32, 16}}};
  return kShapes[bin];
}
static_assert(shape_of(kBins - 1).lanes * shape_of(kBins - 1).rows >= kMaxReadLength);

/// A key is the bin, then the path's length, descending. Reads without haplotypes get bin kBins.
constexpr int kBinShift = 12;
constexpr int kKeyBits = kBinShift + 4;

__device__ u32 key_of(u32 read_length, u32 path_length) {
  if (path_length == 0) return kBins << kBinShift;
  u32 bin = 0;
  while (static_cast<u32>(shape_of(bin).lanes * shape_of(bin).rows) < read_length) ++bin;
  return ((bin + 1) << kBinShift) - 1 - min_of(path_length / 2, (1U << kBinShift) - 1);
}

void plan_paths(runtime::GpuExecutor& executor, HmmJob& job) {
  const PairBatchView pairs = job.pairs;
  u32* orders = executor.scratch<u32>(pairs.haplotypes.size()).data();
  pairhmm::Step* steps = executor.scratch<pairhmm::Step>(pairs.haplotype_bases.size() + pairs.groups.size()).data();
  Extent* paths = executor.zero(executor.scratch<Extent>(pairs.groups.size())).data();
  executor.each_team(pairs.groups.size(), [=] __device__(u32 index, runtime::GpuExecutor::Team team) {
    const Extent haplotypes = pairs.groups[index].haplotypes;
    pairhmm::order_haplotypes(haplotypes.of(pairs.haplotypes), pairs.haplotype_bases, orders + haplotypes.first, team);
  });
  executor.each_team(pairs.groups.size(), [=] __device__(u32 index, runtime::GpuExecutor::Team team) {
    const Extent haplotypes = pairs.groups[index].haplotypes;
    if (haplotypes.count == 0) return;
    const Extent bases = haplotype_bases_of(pairs.groups[index], pairs.haplotypes);
    const Extent room{bases.first + index, bases.count + 1};
    const u32 length = pairhmm::write_path(haplotypes.of(pairs.haplotypes), pairs.haplotype_bases,
                                           orders + haplotypes.first, {steps + room.first, room.count}, team);
    if (team.lane == 0) paths[index] = {room.end() - length, length};
  });
  job.paths = paths;
  job.steps = steps;
  job.orders = orders;
}

/// Sorts `job.reads`, and returns where each bin starts in them.
std::span<const u32> bin_reads(runtime::GpuExecutor& executor, HmmJob& job) {
  const std::span<const Slice> reads = job.pairs.reads;
  const std::size_t count = reads.size();
  const Extent* paths = job.paths;
  u32* keys = executor.scratch<u32>(4 * count).data();
  u32* indices = keys + (2 * count);
  executor.each(count, [=] __device__(u32 index) {
    keys[index] = key_of(reads[index].bases.count, paths[reads[index].window].count);
    indices[index] = index;
  });
  executor.run_cub([&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, keys + count, indices, indices + count,
                                           static_cast<int>(count), 0, kKeyBits, executor.stream());
  });
  const std::span<u32> starts = executor.scratch<u32>(kBins + 1);
  executor.each(starts.size(), [=] __device__(u32 bin) {
    starts[bin] = partition_point(whole(reads), [&](u32 i) { return keys[count + i] < bin << kBinShift; });
  });
  job.reads = indices + count;
  const std::span<const u32> fetched = executor.download_scratch(starts);
  executor.wait();
  return fetched;
}

/// The bins of the longest reads come first, so that the kernel ends on short work.
struct Bins {
  std::array<Extent, kBins> reads;
  std::array<u32, kBins> first_blocks;
};

template <int kBin>
__device__ void score_bin(const HmmJob& job, const Bins& bins, Emissions& emissions) {
  if (blockIdx.x >= bins.first_blocks[kBin]) {
    score_reads<shape_of(kBin).lanes, shape_of(kBin).rows>(job, bins.reads[kBin], blockIdx.x - bins.first_blocks[kBin],
                                                           emissions);
  } else if constexpr (kBin + 1 < kBins) {
    score_bin<kBin + 1>(job, bins, emissions);
  }
}

/// Limits the registers of a thread, so that this many blocks fit on a multiprocessor.
constexpr int kMinResidentBlocks = 12;

__global__ __launch_bounds__(kHmmBlock, kMinResidentBlocks) void score_bins(const __grid_constant__ HmmJob job,
                                                                            const __grid_constant__ Bins bins) {
  __shared__ Emissions emissions;
  score_bin<0>(job, bins, emissions);
}

}  // namespace

void score_pairs(runtime::GpuExecutor& executor, const PairBatchView& pairs, std::span<float> sums) {
  if (sums.empty()) return;
  const auto step = runtime::GpuExecutor::named("likelihoods");
  HmmJob job{};
  job.pairs = pairs;
  job.phreds = executor.upload_scratch(std::span<const float>(pairhmm::phred_table<float>())).data();
  job.sums = sums.data();
  plan_paths(executor, job);
  const std::span<const u32> starts = bin_reads(executor, job);
  Bins bins{};
  u32 blocks = 0;
  for (int bin = kBins - 1; bin >= 0; --bin) {
    bins.reads[bin] = {starts[bin], starts[bin + 1] - starts[bin]};
    bins.first_blocks[bin] = blocks;
    blocks += runtime::blocks_for(bins.reads[bin].count, kHmmBlock / shape_of(bin).lanes);
  }
  executor.launch_yielding(score_bins, blocks, kHmmBlock, job, bins);
}

}  // namespace plait::gpu::kernels
