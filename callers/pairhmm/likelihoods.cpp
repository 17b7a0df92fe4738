#include "callers/pairhmm/likelihoods.hpp"

#include <vector>

#include "callers/pairhmm/pair_hmm_simd.hpp"

namespace plait::pairhmm {

u64 redo_in_fp64(const PairBatchView& pairs, const PairGroup& group, std::span<const float> sums,
                 std::span<const double> floors, std::span<double> likelihoods) {
  const u32 haplotypes = group.haplotypes.count;
  sums = sums.subspan(group.first_pair);
  u64 cells = 0;
  std::vector<u32> redo;
  std::vector<double> wide;
  for (u32 h = 0; h < haplotypes; ++h) {
    redo.clear();
    for (u32 read = 0; read < group.reads.count; ++read) {
      if (floors[read] < kHidingFloor && !is_trusted(sums[(read * haplotypes) + h]))
        redo.push_back(group.reads.first + read);
    }
    if (redo.empty()) continue;
    const Bases haplotype = pairs.haplotypes[group.haplotypes.first + h].of(pairs.haplotype_bases);
    wide.resize(redo.size());
    score_fp64(pairs, redo, haplotype, wide);
    for (std::size_t i = 0; i < redo.size(); ++i) {
      const u32 read = redo[i] - group.reads.first;
      likelihoods[(read * haplotypes) + h] = floors[read] + wide[i];
      cells += haplotype.size() * pairs.reads[redo[i]].bases.count;
    }
  }
  return cells;
}

}  // namespace plait::pairhmm
