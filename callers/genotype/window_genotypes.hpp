#pragma once

#include <vector>

#include "callers/genotype/artefacts.hpp"
#include "callers/genotype/posteriors.hpp"

namespace plait::genotype {

struct GenotyperSettings {
  int samples = 1;
  /// Records under this QUAL get the filter LowQual. At 3, a variant is as likely to be there as not.
  double min_quality = 3;
  model::ModelParts parts{};
  double contamination = 0;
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

/// An allele that a sample's reads support well, but that is not in its called genotype.
struct RejectedAllele {
  int site = 0;
  int sample = 0;
  int allele = 0;
  VcfFilter cause = VcfFilter::kLowFraction;
};

/// Samples of one ploidy and divergence share their genotypes and priors.
struct SampleGroup {
  HaplotypeGenotypes genotypes;
  model::HaplotypePriors priors;
  std::vector<double> log10_priors;  ///< by genotype
  SitePosteriors site;               ///< working memory
};

struct SampleGenotypes {
  const SampleGroup* group = nullptr;
  std::vector<double> log10_likelihoods;  ///< by haplotype genotype, without any prior
  Posteriors plain;                       ///< without artefacts. PL and QD come from these, and so stay on GATK's scale
  Posteriors final;                       ///< with artefacts. GT, GQ and QUAL come from these
  int chosen = 0;                         ///< the haplotype genotype that is called
};

/// The genotyper's results for a window.
struct WindowGenotypes {
  const model::LearntModel* model = nullptr;
  Fragments fragments;
  std::vector<Site> sites;
  std::vector<SampleGroup> groups;
  std::vector<SampleGenotypes> samples;
  std::vector<Artefact> artefacts;
  std::vector<RejectedAllele> rejected;  ///< by sample and site, the best supported first

  /// The haplotypes of the sample's called genotype.
  [[nodiscard]] std::span<const int> members(int sample) const {
    return samples[sample].group->genotypes.members(samples[sample].chosen);
  }

  /// The reference and the alleles that any sample is called with, ascending.
  [[nodiscard]] std::vector<int> called_alleles(const Site& site) const {
    u64 present = 1;
    for (int sample = 0; sample < size_of(samples); ++sample) present |= site.alleles_on(members(sample));
    std::vector<int> alleles;
    for (; present != 0; present &= present - 1) alleles.push_back(lowest_bit(present));
    return alleles;
  }

  /// Sums each sample's posteriors to the genotypes of a site.
  void sum(int site) {
    for (SampleGroup& group : groups) group.site.start(sites[site], group.genotypes, group.priors);
    for (SampleGenotypes& sample : samples) {
      for (Posteriors* posteriors : {&sample.plain, &sample.final}) {
        if (size_of(posteriors->sites) <= site) posteriors->sites.resize(site + 1);
        (posteriors->sites[site] = sample.group->site).sum(posteriors->haplotypes);
      }
    }
  }
};

}  // namespace plait::genotype
