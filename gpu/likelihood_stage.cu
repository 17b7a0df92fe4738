#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

#include <cub/device/device_radix_sort.cuh>

#include "gpu/likelihood_stage.cuh"
#include "gpu/pair_hmm_kernel.cuh"

namespace plait::gpu {
namespace {

struct TeamShape {
  int lanes;
  int rows;
};

constexpr int kBins = 10;

/// A read goes to the first bin whose teams hold it.
PLAIT_HD constexpr TeamShape shape_of(int bin) {
  constexpr std::array<TeamShape, kBins> kShapes = {
      {{4, 8}, {4, 12}, {8, 8}, {8, 10}, {8, 12}, {16, 8}, {16, 10}, {16, 12}, {32, 8}, {32, 16}}};
  return kShapes[bin];
}
static_assert(shape_of(kBins - 1).lanes * shape_of(kBins - 1).rows >= kMaxReadLength);

/// A key is the bin, then the haplotypes' number and length, descending. Reads without haplotypes get bin kBins.
constexpr int kBinShift = 20;
constexpr int kKeyBits = kBinShift + 4;

__global__ void key_reads(const PairBatchView pairs, u32* keys, u32* indices) {
  const u32 index = (blockIdx.x * blockDim.x) + threadIdx.x;
  if (index >= pairs.reads.size()) return;
  const Slice& read = pairs.reads[index];
  const Extent haplotypes = pairs.groups[read.window].haplotypes;
  u32 key = u32{kBins} << kBinShift;
  if (haplotypes.count > 0) {
    const int length = static_cast<int>(read.bases.count);
    int bin = 0;
    while (shape_of(bin).lanes * shape_of(bin).rows < length) ++bin;
    const u32 work = (min_of(haplotypes.count, 255U) << 12) | min_of(pairs.haplotypes[haplotypes.first].count, 4095U);
    key = ((bin + 1) << kBinShift) - 1 - work;
  }
  keys[index] = key;
  indices[index] = index;
}

__global__ void find_bin_starts(std::span<const u32> sorted_keys, u32* starts) {
  const u32* keys = sorted_keys.data();
  starts[threadIdx.x] =
      thrust::lower_bound(thrust::seq, keys, keys + sorted_keys.size(), threadIdx.x << kBinShift) - keys;
}

template <int kBin>
void launch_bins(HmmJob job, const u32* order, const std::array<u32, kBins + 1>& starts, cudaStream_t stream) {
  constexpr TeamShape kShape = shape_of(kBin);
  job.reads = {order + starts[kBin], order + starts[kBin + 1]};
  if (!job.reads.empty()) {
    const unsigned blocks = blocks_for(job.reads.size(), kHmmBlock / kShape.lanes);
    score_reads<kShape.lanes, kShape.rows><<<blocks, kHmmBlock, 0, stream>>>(job);
    check(cudaGetLastError(), "starting the pair-HMM");
  }
  if constexpr (kBin > 0) launch_bins<kBin - 1>(job, order, starts, stream);
}

}  // namespace

LikelihoodStage::LikelihoodStage(const Stream& stream) : stream_(&stream) { errors_.upload(hmm::phred_table<float>()); }

void LikelihoodStage::run(const PairBatchView& pairs, std::size_t pair_count) {
  if (pair_count == 0) return;
  const std::size_t count = pairs.reads.size();
  u32* keys = sort_arrays_.resize(4 * count).data();
  u32* indices = keys + (2 * count);
  key_reads<<<blocks_for(count, kHmmBlock), kHmmBlock, 0, stream_->get()>>>(pairs, keys, indices);
  check(cudaGetLastError(), "binning reads");
  run_cub(cub_scratch_, "sorting reads", [&](void* storage, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(storage, bytes, keys, keys + count, indices, indices + count,
                                           static_cast<int>(count), 0, kKeyBits, stream_->get());
  });
  std::array<u32, kBins + 1> starts{};
  find_bin_starts<<<1, kBins + 1, 0, stream_->get()>>>({keys + count, count}, bin_starts_.resize(kBins + 1).data());
  check(cudaGetLastError(), "binning reads");
  bin_starts_.download(starts);
  stream_->wait("binning reads");

  const HmmJob job{pairs, {}, errors_.span().data(), sums_.resize(pair_count)};
  launch_bins<kBins - 1>(job, indices + count, starts, stream_->get());
  stream_->wait("running the pair-HMM");
}

}  // namespace plait::gpu
