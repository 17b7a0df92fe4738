#include "callers/fragments/preferences.hpp"

#include "callers/fragments/lanes.hpp"

namespace plait::fragments {
namespace {

PLAIT_LANES_INLINE Lanes best_on(const Columns& likelihoods, u64 haplotypes, int row) {
  Lanes best{};
  for (; haplotypes != 0; haplotypes &= haplotypes - 1)
    best = higher(best, load_lanes(likelihoods[lowest_bit(haplotypes)] + row));
  return best;
}

}  // namespace

PLAIT_WITH_AVX2 void find_favouring(const double* haplotype, const double* rival, int rows, double ratio,
                                    std::span<u64> set) {
  for (int block = 0; block < rows; block += kSetWordBits) {
    IntegerLanes bits = kLaneBits;
    IntegerLanes found{};
    for (int row = block; row < std::min(rows, block + kSetWordBits); row += kLanes, bits <<= kLanes)
      found |= (load_lanes(haplotype + row) > ratio * load_lanes(rival + row)) & bits;
    set[block / kSetWordBits] = found[0] | found[1] | found[2] | found[3];
  }
}

PLAIT_WITH_AVX2 void find_best(const Columns& likelihoods, u64 haplotypes, double* best) {
  const int rows = likelihoods.rows();
  for (int row = 0; row < rows; row += kLanes) store_lanes(best_on(likelihoods, haplotypes, row), best + row);
}

}  // namespace plait::fragments
