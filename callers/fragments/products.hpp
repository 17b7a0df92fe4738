#pragma once
// Products of likelihoods over all fragments, which are the innermost loops of genotyping. Every factor is a weighted
// mean of a fragment's likelihoods, and so is 1 in the padding of a column.

#include <array>

#include "callers/fragments/columns.hpp"
#include "plait/detail/base/wide.hpp"

namespace plait::fragments {

/// With artefacts, a fragment's likelihood is `own` times its mean over the genotype's haplotypes, plus `other`.
struct Mixture {
  double own = 1;
  double other = 0;
};

/// A Mixture for each fragment.
class Mixtures {
 public:
  /// Starts without any artefact.
  void reset(int fragments) {
    own_.assign(1, fragments, 1);
    other_.assign(1, fragments, 0);
  }
  /// Gives a `share` of what is still the genotype's own to a column of `likelihoods`.
  void add(const double* likelihoods, double share);
  /// The same for only the fragments of `group`.
  void add(const double* likelihoods, double share, FragmentSet group);

  [[nodiscard]] const double* own() const { return own_[0]; }
  [[nodiscard]] const double* other() const { return other_[0]; }

 private:
  Columns own_;
  Columns other_;
};

/// The likelihood of each of some genotypes, whose `members` follow each other. `mixtures` may be null.
void multiply_genotypes(const Columns& likelihoods, std::span<const int> members, const Mixtures* mixtures,
                        std::span<Wide> products);

/// A genotype with its artefacts so far, and one more haplotype that may take a share of its fragments.
struct Admixture {
  const Columns* likelihoods;
  std::span<const int> members;
  const Mixtures* mixtures;
  int haplotype;
};

/// The likelihood of the admixture for each of several shares.
std::array<Wide, 6> multiply_admixture(const Admixture& admixture, const std::array<double, 6>& shares);
/// The same if the haplotype takes its share of only the fragments in `group`.
std::array<Wide, 3> multiply_admixture(const Admixture& admixture, const std::array<double, 3>& shares,
                                       FragmentSet group);

}  // namespace plait::fragments
