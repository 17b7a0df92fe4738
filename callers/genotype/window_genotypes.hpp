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

struct Posteriors {
  GenotypePosteriors haplotypes;
  std::vector<SitePosteriors> sites;  ///< may be longer than the window's sites, to reuse memory
};

/// An allele that the reads support well, but that is not in the called genotype.
struct RejectedAllele {
  int site = 0;
  int allele = 0;
  VcfFilter cause = VcfFilter::kLowFraction;
};

/// The genotyper's results for one sample in a window.
struct WindowGenotypes {
  const model::SampleModel* sample = nullptr;
  Fragments fragments;
  std::vector<Site> sites;
  HaplotypeGenotypes genotypes;
  model::HaplotypePriors priors;
  std::vector<double> log10_priors;       ///< by haplotype genotype
  std::vector<double> log10_likelihoods;  ///< the same, without any prior
  Posteriors plain;                       ///< without artefacts. PL and QD come from these, and so stay on GATK's scale
  Posteriors final;                       ///< with artefacts. GT, GQ and QUAL come from these
  int chosen = 0;                         ///< the haplotype genotype that is called
  std::vector<Artefact> artefacts;
  std::vector<RejectedAllele> rejected;  ///< by site, the best supported first

  /// The haplotypes of the called genotype.
  [[nodiscard]] std::span<const int> members() const { return genotypes.members(chosen); }

  /// The reference and the called alleles, ascending.
  [[nodiscard]] std::vector<int> called_alleles(const Site& site) const {
    std::vector<int> alleles;
    for (u64 left = 1 | site.alleles_on(members()); left != 0; left &= left - 1) alleles.push_back(lowest_bit(left));
    return alleles;
  }

  /// Sums the posteriors to the genotypes of a site.
  void sum(int site) {
    for (Posteriors* posteriors : {&plain, &final}) {
      if (size_of(posteriors->sites) <= site) posteriors->sites.resize(site + 1);
    }
    plain.sites[site].start(sites[site], genotypes, priors);
    (final.sites[site] = plain.sites[site]).sum(final.haplotypes);
    plain.sites[site].sum(plain.haplotypes);
  }
};

}  // namespace plait::genotype
