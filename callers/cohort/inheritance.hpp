#pragma once
// Genotypes a family at one site. Each parent passes on one of their alleles, which rarely mutates. Belief propagation
// between couples is exact for a pedigree without loops, where it is the peeling of Elston and Stewart (1971).

#include "callers/cohort/sample_evidence.hpp"

namespace plait::cohort {

/// A family's member, over the few alleles that the family may have.
struct Relative {
  int ploidy = 2;  ///< at most 2. A haploid child has the mother's allele, or the father's if the mother has none
  /// By genotype: the likelihood, times the prior for a founder. It becomes the posterior.
  std::vector<double> weights;
  /// Of a child: the posterior of having an allele that neither parent has.
  double new_allele = 0;
};

/// `stray` is, by allele, the probability that a gamete has it though it was not inherited.
void infer_family(const Family& family, std::span<const double> stray, std::span<Relative> members);

/// Whether the parents' genotypes can give the child's without a mutation.
bool is_mendelian(std::span<const int> father, std::span<const int> mother, std::span<const int> child);

}  // namespace plait::cohort
