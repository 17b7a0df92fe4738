#pragma once

#include <vector>

#include "callers/genotype/artefacts.hpp"
#include "callers/genotype/posteriors.hpp"

namespace plait {

struct GenotyperSettings {
  int samples = 1;
  int ploidy = 2;  ///< where a window is given no other
  /// Records under this QUAL get the filter LowQual. At 3, a variant is as likely to be there as not.
  double min_quality = 3;
  ModelParts parts{};
  double contamination = 0;
  int max_alternate_alleles = kMaxHaplotypes;
  int max_mnp_distance = 0;
  bool phasing = true;
  bool spanning_deletions = true;
  bool allele_annotations = false;
};

/// Posteriors of a window's sets, and their sums at its sites.
struct Posteriors {
  HaplotypeGenotypes sets;
  std::vector<SitePosteriors> sites;  ///< with spares at the end
};

/// An allele that a sample's reads support well, and that it was not given.
struct RejectedAllele {
  int site = 0;
  int sample = 0;
  int allele = 0;
  Rejection cause = Rejection::kLowFraction;
};

/// The samples of one ploidy and divergence share their sets.
struct PloidyGroup {
  Posteriors plain;
  Posteriors final;
};

/// All that was worked out for a window.
struct WindowGenotypes {
  const LearntModel* model = nullptr;
  Fragments fragments;
  std::vector<Site> sites;
  std::vector<PloidyGroup> groups;
  std::vector<int> group_of;  ///< by sample
  std::vector<Artefact> artefacts;
  std::vector<int> chosen;               ///< a set for each sample
  std::vector<RejectedAllele> rejected;  ///< by sample and site, the best supported first

  /// Taking every read as the sample's own. PL and QD come from these, and so stay on GATK's scale.
  [[nodiscard]] const Posteriors& plain(int sample) const { return groups[group_of[sample]].plain; }
  /// With the artefacts weighed in. GT, GQ and QUAL come from these.
  [[nodiscard]] const Posteriors& final(int sample) const { return groups[group_of[sample]].final; }
  /// The haplotypes that the sample was given.
  [[nodiscard]] std::span<const int> members(int sample) const { return final(sample).sets.members(chosen[sample]); }

  /// Sums the sets' posteriors to the genotypes of a site.
  void sum(int site) {
    for (PloidyGroup& group : groups) {
      for (Posteriors* posteriors : {&group.plain, &group.final}) {
        if (size_of(posteriors->sites) <= site) posteriors->sites.resize(site + 1);
      }
      group.plain.sites[site].sum(sites[site], group.plain.sets, size_of(group_of));
      group.final.sites[site] = group.plain.sites[site];
      group.final.sites[site].sum_again(group.final.sets, size_of(group_of));
    }
  }
};

}  // namespace plait
