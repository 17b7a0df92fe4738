#pragma once
// A haplotype genotype is a choice of `ploidy` of a window's haplotypes, with repetition. This lists them, and computes
// their likelihoods from the reads alone. Priors enter in genotype/posteriors.hpp.

#include <span>

#include "callers/fragments/fragments.hpp"
#include "callers/fragments/products.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::fragments {

/// A view of them in VCF's order of genotypes. In that order, those of fewer haplotypes come first.
class HaplotypeGenotypes {
 public:
  HaplotypeGenotypes() = default;

  template <LaneGroup Lanes>
  PLAIT_HD HaplotypeGenotypes(Lanes lanes, Workspace& memory, int haplotypes, int ploidy)
      : count_(static_cast<int>(multiset_count(haplotypes, ploidy))), ploidy_(ploidy) {
    const std::span<int> all = memory.take<int>(static_cast<std::size_t>(count_) * ploidy);
    members_ = all.data();
    if (ploidy == 2) {
      lanes.each(haplotypes, [&](int second) {
        for (int first = 0; first <= second; ++first) {
          all[std::size_t{2} * pair_index(first, second)] = first;
          all[(2 * pair_index(first, second)) + 1] = second;
        }
      });
      return;
    }
    lanes.once([&] {
      for (std::size_t first = 0; first < all.size(); first += ploidy) {
        for (int i = 0; i < ploidy; ++i) all[first + i] = first == 0 ? 0 : all[first + i - ploidy];
        if (first > 0) next_multiset(all.subspan(first, ploidy), haplotypes);
      }
    });
  }

  [[nodiscard]] PLAIT_HD int count() const { return count_; }
  [[nodiscard]] PLAIT_HD int ploidy() const { return ploidy_; }
  /// The genotype's haplotypes, ascending.
  [[nodiscard]] PLAIT_HD std::span<const int> members(int genotype) const {
    return {members_ + static_cast<std::ptrdiff_t>(genotype * ploidy_), static_cast<std::size_t>(ploidy_)};
  }
  /// The same as a mask.
  [[nodiscard]] PLAIT_HD u64 member_mask(int genotype) const {
    u64 mask = 0;
    for (const int member : members(genotype)) mask |= bit(member);
    return mask;
  }

 private:
  int count_ = 0;
  int ploidy_ = 2;
  const int* members_ = nullptr;
};

/// Which likelihoods to compute.
struct LikelihoodRequest {
  const int* genotypes = nullptr;      ///< one for each likelihood; null for all in order
  const Mixtures* mixtures = nullptr;  ///< for the fragments; may be null
  Mixture overall{};                   ///< for duplicated bases
};

/// A fragment is drawn from one of a genotype's haplotypes at random, and fragments are independent (Li 2011).
template <LaneGroup Lanes>
PLAIT_OUTLINED void genotype_likelihoods(Lanes lanes, const Workspace& memory, const Fragments& fragments,
                                         const HaplotypeGenotypes& genotypes, std::span<Wide> likelihoods,
                                         LikelihoodRequest request = {}) {
  if (genotypes.ploidy() == 0) {
    lanes.once([&] { likelihoods[0] = Wide(1); });
    return;
  }
  const auto members_of = [&](int index) {
    return genotypes.members(request.genotypes == nullptr ? index : request.genotypes[index]);
  };
  for_either_order(lanes, memory, fragments.chromosomes(), likelihoods,
                   [&](const Workspace& rest, const double* weights, std::span<Wide> products) {
                     multiply(lanes, rest, products, [&](int index) {
                       return genotype_factors(fragments.likelihoods(), members_of(index), request.mixtures, weights);
                     });
                   });
  if (!fragments.have_duplications()) return;
  lanes.each(size_of(likelihoods), [&](int index) {
    const double duplicated = fragments.mean_duplicated(members_of(index));
    likelihoods[index] *= fragments.exposure(request.overall.other + (request.overall.own * duplicated));
  });
}

/// Takes the reference and then the haplotypes with the highest `score(haplotype)`, up to `most` in all. Of equals, the
/// earlier comes first.
template <LaneGroup Lanes, class Score>
PLAIT_HD std::span<const int> best_haplotypes(Lanes lanes, Workspace& memory, int haplotypes, int most, Score score) {
  const std::span<int> best = memory.take<int>(min_of(haplotypes, most));
  lanes.each(haplotypes, [&](int h) {
    int rank = h == 0 ? 0 : 1;
    for (int other = 1; other < haplotypes && h > 0; ++other)
      rank += score(other) > score(h) || (score(other) == score(h) && other < h) ? 1 : 0;
    if (rank < most) best[rank] = h;
  });
  return best;
}

}  // namespace plait::fragments
