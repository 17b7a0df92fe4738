#include "callers/likelihoods.hpp"

#include <vector>

#include "callers/pair_hmm.hpp"
#include "callers/pair_hmm_simd.hpp"

namespace plait::hmm {

CellCounts to_likelihoods(const PairBatchView& pairs, std::span<const float> sums, std::span<const double> floors,
                          std::span<double> likelihoods) {
  constexpr double kHidesUnderflow = 1e6 * Scale<float>::kLeastTrusted / Scale<float>::kStart;
  CellCounts cells;
  std::vector<u32> redo;
  std::vector<double> wide;
  for (const PairGroup& group : pairs.groups) {
    for (u32 h = 0; h < group.haplotypes.count; ++h) {
      const Bases haplotype = pairs.haplotypes[group.haplotypes.first + h].of(pairs.haplotype_bases);
      const auto pair_of = [&](u32 read) {
        return group.first_pair + ((read - group.reads.first) * group.haplotypes.count) + h;
      };
      redo.clear();
      for (u32 read = group.reads.first; read < group.reads.end(); ++read) {
        const u64 size = haplotype.size() * pairs.reads[read].bases.count;
        cells.scored += size;
        likelihoods[pair_of(read)] = floors[read] + (double{sums[pair_of(read)]} / Scale<float>::kStart);
        if (sums[pair_of(read)] >= Scale<float>::kLeastTrusted || floors[read] >= kHidesUnderflow) continue;
        redo.push_back(read);
        cells.redone += size;
      }
      if (redo.empty()) continue;
      wide.resize(redo.size());
      score_wide(pairs, redo, haplotype, wide);
      for (std::size_t i = 0; i < redo.size(); ++i) likelihoods[pair_of(redo[i])] = floors[redo[i]] + wide[i];
    }
  }
  return cells;
}

}  // namespace plait::hmm
