#pragma once

#include <vector>

#include "callers/genotype/sites.hpp"

namespace plait::genotype {

/// A window reduced to one site, for when it has too many haplotype genotypes. Each allele becomes one haplotype, and a
/// read's likelihood for it is the best over the original haplotypes with that allele.
class SiteWindow {
 public:
  /// Keeps the reference and the alleles that most reads favour. The result is valid until the next call.
  ScoredWindow cut(const ScoredWindow& window, const Site& site, int max_alleles);

  /// Whether the last cut dropped an allele that at least two reads favour.
  [[nodiscard]] bool lost_alleles() const { return lost_alleles_; }

 private:
  std::vector<u64> haplotypes_;
  std::vector<double> by_allele_;
  std::vector<double> likelihoods_;
  bool lost_alleles_ = false;
};

}  // namespace plait::genotype
