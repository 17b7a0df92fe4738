#pragma once

#include <vector>

#include "callers/genotype/artefacts.hpp"
#include "callers/genotype/posteriors.hpp"

namespace plait::genotype {

struct GenotyperSettings {
  /// Records under this QUAL get the filter LowQual. At 3, a variant is as likely to be there as not.
  double min_quality = 3;
  model::ModelParts parts{};
  int max_alternate_alleles = kMaxHaplotypes;
  int max_mnp_distance = 0;
  bool phasing = true;
  bool spanning_deletions = true;
  bool allele_annotations = false;
};

/// An allele that the reads support well, but that is not in the called genotype.
struct RejectedAllele {
  int site = 0;
  int allele = 0;
  VcfFilter cause = VcfFilter::kLowFraction;
};

/// Most sites get no record, so a site's posteriors are summed only when they are first asked for.
class SiteSums {
 public:
  void forget() { is_summed_.clear(); }

  /// The result stays valid when other sites are summed.
  std::span<const Wide> of(std::span<const Site> sites, int site, const GenotypePosteriors& posteriors) {
    if (sums_.size() < sites.size()) sums_.resize(sites.size());
    if (is_summed_.size() < sites.size()) is_summed_.resize(sites.size());
    if (std::exchange(is_summed_[site], 1) == 0) sum_posteriors(sites[site], posteriors, sums_[site]);
    return sums_[site];
  }

 private:
  std::vector<std::vector<Wide>> sums_;
  std::vector<u8> is_summed_;
};

/// The genotyper's results for one sample in a window.
struct WindowGenotypes {
  const model::SampleModel* sample = nullptr;
  Fragments fragments;
  std::vector<Site> sites;
  HaplotypeGenotypes genotypes;
  model::HaplotypePriors priors;
  std::vector<Wide> genotype_priors;  ///< by haplotype genotype
  std::vector<Wide> likelihoods;      ///< the same, without any prior
  GenotypePosteriors plain;           ///< without artefacts. PL and QD come from these, and so stay on GATK's scale
  GenotypePosteriors final;           ///< with artefacts. GT, GQ and QUAL come from these
  int chosen = 0;                     ///< the haplotype genotype that is called
  std::vector<Artefact> artefacts;
  std::vector<RejectedAllele> rejected;  ///< by site, the best supported first
  mutable SiteSums plain_sums;
  mutable SiteSums final_sums;

  /// The haplotypes of the called genotype.
  [[nodiscard]] std::span<const int> members() const { return genotypes.members(chosen); }

  /// The reference and the called alleles, ascending.
  [[nodiscard]] Alleles called_alleles(const Site& site) const {
    Alleles alleles;
    for (u64 left = 1 | site.alleles_on(members()); left != 0; left &= left - 1) alleles.push_back(lowest_bit(left));
    return alleles;
  }

  /// The posteriors of a site's genotypes. They are valid until a site is added.
  [[nodiscard]] SitePosteriors plain_at(int site) const {
    return {sites[site], genotypes, priors, plain_sums.of(sites, site, plain)};
  }
  [[nodiscard]] SitePosteriors final_at(int site) const {
    return {sites[site], genotypes, priors, final_sums.of(sites, site, final)};
  }
};

}  // namespace plait::genotype
