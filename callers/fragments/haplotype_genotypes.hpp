#pragma once
// A haplotype genotype is a choice of `ploidy` of a window's haplotypes, with repetition. This lists them, and computes
// their likelihoods from the reads alone. Priors enter in genotype/posteriors.hpp.

#include <span>
#include <vector>

#include "callers/fragments/fragments.hpp"
#include "callers/fragments/products.hpp"

namespace plait::fragments {

class HaplotypeGenotypes {
 public:
  /// Lists them in VCF's order of genotypes. In that order, those of fewer haplotypes come first.
  void list(int haplotypes, int ploidy);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int ploidy() const { return ploidy_; }
  /// The genotype's haplotypes, ascending.
  [[nodiscard]] std::span<const int> members(int genotype) const {
    return std::span(members_).subspan(static_cast<std::size_t>(genotype) * ploidy_, ploidy_);
  }
  /// Those of all genotypes, one after another.
  [[nodiscard]] std::span<const int> members() const {
    return std::span(members_).first(static_cast<std::size_t>(count_) * ploidy_);
  }

 private:
  int count_ = 0;
  int ploidy_ = 2;
  std::vector<int> members_;  ///< may go on beyond `count_` genotypes
};

/// Sets the likelihood of each of some genotypes, whose `members` follow each other. A fragment is drawn from one of a
/// genotype's haplotypes at random, and fragments are independent (Li 2011). There may be `mixtures` for the fragments,
/// and an `overall` one for duplicated bases.
void genotype_likelihoods(const Fragments& fragments, std::span<const int> members, std::span<Wide> likelihoods,
                          const Mixtures* mixtures = nullptr, Mixture overall = {});

}  // namespace plait::fragments
