#pragma once
// The pair-HMM of callers/pair_hmm.hpp on the card. A team of lanes holds one read in registers, kRows bases to a
// lane. Haplotypes stream through it: each lane is one column behind the lane above, and gets that lane's last row
// by shuffle.

#include "callers/pair_hmm.hpp"
#include "gpu/runtime.cuh"

namespace plait::gpu {

inline constexpr int kHmmBlock = 128;

struct HmmJob {
  PairBatchView pairs;
  std::span<const u32> reads;  ///< those of one length class, alike in work
  const float* errors;
  std::span<float> sums;
};

template <int kTeam, int kRows>
class ReadTeam {
 public:
  __device__ ReadTeam(const HmmJob& job, Extent read)
      : member_(static_cast<int>(threadIdx.x % kTeam)),
        padding_((kTeam * kRows) - static_cast<int>(read.count) - (member_ * kRows)) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (r >= padding_) rows_[r] = hmm::make_row(job.pairs.columns, read, r - padding_, job.errors);
      masks_[r] = hmm::base_mask(rows_[r].base);
    }
  }

  [[nodiscard]] __device__ bool holds_result() const { return member_ == kTeam - 1; }

  /// The whole warp calls this together; `longest` is the longest haplotype among its teams.
  __device__ float score(Bases haplotype, int longest) const {
    std::array<float, kRows> diagonals;
    std::array<float, kRows> deletions;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      diagonals[r] = r <= padding_ ? hmm::Scale<float>::kStart : 0;
      deletions[r] = 0;
    }
    float through = 0;
    float insertion = 0;
    float sum = 0;
    const u32 length = haplotype.size();
    for (int column = -member_; column < longest + kTeam - 1 - member_; ++column) {
      through = __shfl_up_sync(kWholeWarp, through, 1, kTeam);
      insertion = __shfl_up_sync(kWholeWarp, insertion, 1, kTeam);
      if (static_cast<u32>(column) >= length) continue;
      if (member_ == 0) {
        through = hmm::Scale<float>::kStart;
        insertion = 0;
      }
      const u32 base = hmm::base_mask(haplotype[column]);
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const hmm::Row<float>& row = rows_[r];
        const float emission = (masks_[r] & base) != 0 ? row.match : row.mismatch;
        const float match = __fmaf_rn(emission, diagonals[r], hmm::Scale<float>::kFloor);
        diagonals[r] = through;
        through = __fmaf_rn(deletions[r], row.from_deletion, __fmaf_rn(insertion, row.from_insertion, match));
        insertion = __fmaf_rn(insertion, row.insertion_extend, match);
        deletions[r] = __fmaf_rn(deletions[r], row.deletion_extend, match);
      }
      sum += through;
    }
    return sum;
  }

 private:
  int member_;
  int padding_;  ///< how many of this lane's rows lie above the read; negative if the read starts in an earlier lane
  std::array<hmm::Row<float>, kRows> rows_;
  std::array<u32, kRows> masks_{};
};

__device__ inline int warp_max(int value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    value = max_of(value, __shfl_xor_sync(kWholeWarp, value, distance));
  }
  return value;
}

template <int kTeam, int kRows>
__global__ __launch_bounds__(kHmmBlock) void score_reads(const HmmJob job) {
  const u32 turn = (blockIdx.x * (kHmmBlock / kTeam)) + (threadIdx.x / kTeam);
  // Teams past the end stay, with no haplotypes, because shuffles need the whole warp.
  const u32 index = job.reads[min_of<u32>(turn, job.reads.size() - 1)];
  const Slice& read = job.pairs.reads[index];
  const PairGroup group = job.pairs.groups[read.window];
  const int haplotypes = turn < job.reads.size() ? static_cast<int>(group.haplotypes.count) : 0;
  const u32 first_pair = group.first_pair + ((index - group.reads.first) * group.haplotypes.count);

  const ReadTeam<kTeam, kRows> team(job, read.bases);
  const int rounds = warp_max(haplotypes);
  for (int h = 0; h < rounds; ++h) {
    const Extent extent = h < haplotypes ? job.pairs.haplotypes[group.haplotypes.first + h] : Extent{};
    const float sum = team.score(extent.of(job.pairs.haplotype_bases), warp_max(static_cast<int>(extent.count)));
    if (h < haplotypes && team.holds_result()) job.sums[first_pair + h] = sum;
  }
}

}  // namespace plait::gpu
