#pragma once
// A haplotype genotype is a choice of `ploidy` of a window's haplotypes, with repetition. This lists them, and computes
// their likelihoods from the reads alone. Priors enter in posteriors.hpp.

#include <span>
#include <vector>

#include "callers/genotype/fragments.hpp"
#include "plait/detail/base/phred.hpp"

namespace plait::genotype {

class HaplotypeGenotypes {
 public:
  /// Lists them in VCF's order of genotypes.
  void list(int haplotypes, int ploidy);

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] int ploidy() const { return ploidy_; }
  /// The genotype's haplotypes, ascending.
  [[nodiscard]] std::span<const int> members(int genotype) const {
    return std::span(members_).subspan(static_cast<std::size_t>(genotype) * ploidy_, ploidy_);
  }

 private:
  int count_ = 0;
  int ploidy_ = 2;
  std::vector<int> members_;
};

/// With artefacts, a fragment's likelihood is `own` times its mean over the genotype's haplotypes, plus `other`.
struct Mixture {
  double own = 1;
  double other = 0;
};

/// A fragment is drawn from one of a genotype's haplotypes at random, and fragments are independent (Li 2011). This
/// class reuses its memory from window to window.
class GenotypeLikelihoods {
 public:
  /// Sets log10 of each genotype's likelihood.
  void compute(const HaplotypeGenotypes& genotypes, const Fragments& fragments, std::vector<double>& log10s);

  /// The same with a mixture for each fragment, and an `overall` one for duplicated bases.
  void compute_with_mixtures(const HaplotypeGenotypes& genotypes, const Fragments& fragments,
                             std::span<const Mixture> mixtures, Mixture overall, std::vector<double>& log10s);

 private:
  /// Adds log10 of the product, over fragments, of `foreign(fragment)` plus the sum of its likelihoods on the members.
  template <class Foreign>
  void add(const HaplotypeGenotypes& genotypes, const Fragments& fragments, Foreign foreign, std::span<double> log10s,
           Mixture overall = {});

  std::vector<double> products_;
};

}  // namespace plait::genotype
