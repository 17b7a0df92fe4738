#pragma once
// The pair-HMM of callers/pairhmm/pair_hmm.hpp on the GPU. A team of lanes holds one read, kRows bases to a lane. The
// path of its haplotypes streams through it: each lane is one step behind the lane above, and gets that lane's last row
// by shuffle. Transitions are in registers. Emissions are in shared memory, where one load finds those of four rows.

#include "callers/pairhmm/haplotype_path.hpp"
#include "callers/pairhmm/pair_hmm.hpp"
#include "gpu/runtime/warp_lanes.cuh"

namespace plait::gpu::kernels {

inline constexpr int kHmmBlock = 32;

struct HmmJob {
  PairBatchView pairs;
  const u32* reads;     ///< sorted by length bin, and then by descending path length
  const Extent* paths;  ///< by group, in `steps`
  const pairhmm::Step* steps;
  const u32* orders;  ///< for each group, its haplotypes in the order of its path
  const float* phreds;
  float* sums;
};

inline constexpr int kMostRows = 20;

/// [haplotype base][row / 4][thread]: a thread's bank does not depend on the base.
using Emissions = std::array<std::array<std::array<float4, kHmmBlock>, kMostRows / 4>, kN + 1>;

/// What a lane carries from one step to the next.
template <int kRows>
struct LaneColumn {
  std::array<float, kRows> diagonals;
  std::array<float, kRows> deletions;
};

template <int kTeam, int kRows>
class ReadTeam {
 public:
  __device__ ReadTeam(const HmmJob& job, Extent read, Emissions& emissions)
      : member_(static_cast<int>(threadIdx.x % kTeam)),
        padding_((kTeam * kRows) - static_cast<int>(read.count) - (member_ * kRows)),
        emissions_(&emissions) {
    const auto index_of = [&](int row) { return read.first + clamp_to<int>(row - padding_, 0, read.count - 1); };
    pairhmm::Errors<float> next = pairhmm::errors_at(job.pairs.columns, index_of(0), job.phreds);
    std::array<std::array<float, 4>, kN + 1> quads;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const pairhmm::Errors<float> here = next;
      next = pairhmm::errors_at(job.pairs.columns, index_of(r + 1), job.phreds);
      rows_[r] = pairhmm::make_row(here, next, r == padding_, r == kRows - 1 && member_ == kTeam - 1);
      if (r < padding_) rows_[r] = {1, 1, 0, 0, 0, 0};
      const u8 read_base = job.pairs.columns.bases[index_of(r)];
#pragma unroll
      for (int base = 0; base <= kN; ++base) {
        std::array<float, 4>& quad = quads[base];
        quad[r % 4] = read_base == base || read_base == kN || base == kN ? rows_[r].match : rows_[r].mismatch;
        if (r % 4 == 3) emissions[base][r / 4][threadIdx.x] = {quad[0], quad[1], quad[2], quad[3]};
      }
    }
  }

  /// The whole warp calls this together; `longest` is the longest path among its teams. The last lane calls
  /// `take(sum)` at each haplotype's end. Outside its path a lane computes on, but the path's first step resets it.
  template <class Take>
  __device__ void score(std::span<const pairhmm::Step> path, int longest, Take take) const {
    // It is volatile because vector stores need consecutive registers, which would cost extra moves in every step.
    std::array<std::array<volatile float, (2 * kRows) + 1>, pairhmm::kSlots> saved;
    LaneColumn<kRows> now{};
    float through = 0;
    float insertion = 0;
    float sum = 0;
    const pairhmm::Step* coming = path.data() - member_;
    u32 at = -member_;
    const auto next_step = [&, length = static_cast<u32>(path.size())] {
      ++coming;
      return at++ < length ? u32{coming[-1].bits} : 0;
    };
    u32 next = next_step();
    for (int turns = longest + kTeam - 1; turns > 0;) {
      pairhmm::Step step{};
      do {
        step.bits = next;
        next = next_step();
        through = __shfl_up_sync(runtime::kWholeWarp, through, 1, kTeam);
        insertion = __shfl_up_sync(runtime::kWholeWarp, insertion, 1, kTeam);
        if (member_ == 0) {
          through = pairhmm::Scale<float>::kStart;
          insertion = 0;
        }
        compute(step.base(), now, through, insertion);
        sum += through;
        --turns;
        // The last turn ends the longest path, so it is not plain.
      } while (__all_sync(runtime::kWholeWarp, step.is_plain()) != 0);
      if (step.saves() >= 0) each_value(now, sum, [&](int index, float value) { saved[step.saves()][index] = value; });
      if (step.ends_haplotype() && member_ == kTeam - 1) take(sum);
      if (step.resumes() == pairhmm::Step::kStart) {
        // Without this barrier, the compiler would keep all these values in registers.
        int padding = padding_;
        asm volatile("" : "+r"(padding));
        each_value(now, sum, [&](int index, float& value) {
          value = index < kRows && index <= padding ? pairhmm::Scale<float>::kStart : 0;
        });
      } else if (step.resumes() >= 0) {
        each_value(now, sum, [&](int index, float& value) { value = saved[step.resumes()][index]; });
      }
    }
  }

 private:
  template <class Visit>
  __device__ static void each_value(LaneColumn<kRows>& now, float& sum, Visit visit) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      visit(r, now.diagonals[r]);
      visit(kRows + r, now.deletions[r]);
    }
    visit(2 * kRows, sum);
  }

  __device__ void compute(u32 base, LaneColumn<kRows>& now, float& through, float& insertion) const {
    std::array<float, kRows> matches;
#pragma unroll
    for (int r = 0; r < kRows; r += 4) {
      const float4 quad = (*emissions_)[base][r / 4][threadIdx.x];
      matches[r] = __fmaf_rn(quad.x, now.diagonals[r], pairhmm::Scale<float>::kFloor);
      matches[r + 1] = __fmaf_rn(quad.y, now.diagonals[r + 1], pairhmm::Scale<float>::kFloor);
      matches[r + 2] = __fmaf_rn(quad.z, now.diagonals[r + 2], pairhmm::Scale<float>::kFloor);
      matches[r + 3] = __fmaf_rn(quad.w, now.diagonals[r + 3], pairhmm::Scale<float>::kFloor);
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const pairhmm::Row<float>& row = rows_[r];
      now.diagonals[r] = through;
      through = __fmaf_rn(now.deletions[r], row.from_deletion, __fmaf_rn(insertion, row.from_insertion, matches[r]));
      insertion = __fmaf_rn(insertion, row.insertion_extend, matches[r]);
      now.deletions[r] = __fmaf_rn(now.deletions[r], row.deletion_extend, matches[r]);
    }
  }

  int member_;
  int padding_;  ///< how many of this lane's rows lie above the read; negative if the read starts in an earlier lane
  const Emissions* emissions_;
  std::array<pairhmm::Row<float>, kRows> rows_;
};

/// For the `block`th warp of some reads of one length class.
template <int kTeam, int kRows>
__device__ void score_reads(const HmmJob& job, Extent reads, u32 block, Emissions& emissions) {
  const u32 turn = (block * (kHmmBlock / kTeam)) + (threadIdx.x / kTeam);
  // Teams past the end stay, with no path, because shuffles need the whole warp.
  const u32 index = job.reads[reads.first + min_of(turn, reads.count - 1)];
  const Slice& read = job.pairs.reads[index];
  const PairGroup group = job.pairs.groups[read.window];
  const Extent path = turn < reads.count ? job.paths[read.window] : Extent{};
  float* sums = job.sums + group.first_pair + (std::size_t{index - group.reads.first} * group.haplotypes.count);
  const u32* haplotype = job.orders + group.haplotypes.first;
  ReadTeam<kTeam, kRows>(job, read.bases, emissions)
      .score({job.steps + path.first, path.count}, static_cast<int>(runtime::warp_highest(path.count)),
             [&](float sum) { sums[*haplotype++] = sum; });
}

}  // namespace plait::gpu::kernels
