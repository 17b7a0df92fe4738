#pragma once
// The genotyper's settings, and its results for a window.

#include "callers/genotype/posteriors.hpp"
#include "callers/model/copy_number.hpp"
#include "callers/model/model_parts.hpp"
#include "plait/detail/types/filters.hpp"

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

struct GenotypeRequest {
  int ploidy = 2;
  model::CopyNumberEvidence copies{};
  int forced_sites = 0;  ///< with any, the window is genotyped even if it has no site of its own
};

/// The fragments that may share a sequencing error, or all of them.
enum class FragmentGroup : u8 { kForward, kReverse, kReadEnds, kAll };

/// The sample has `genotype`, but a fraction `share` of the fragments in `group` show `artefact_haplotype` instead.
struct Artefact {
  using Group = FragmentGroup;

  int genotype = 0;
  int artefact_haplotype = 0;
  Group group = Group::kAll;  ///< kAll for every cause but most shared errors
  double share = 0;
  VcfFilter cause = VcfFilter::kForeignReads;
  bool is_accepted = true;  ///< false for the best explanation that the search did not accept
};

/// The limit in one window, besides a collapsed paralog.
inline constexpr int kMaxArtefacts = 8;

/// An allele that the reads support well, but that is not in the called genotype.
struct RejectedAllele {
  int site = 0;
  int allele = 0;
  VcfFilter cause = VcfFilter::kLowFraction;
  int confident_fragments = 0;
};

/// A view of the results for one sample, in a workspace.
struct WindowGenotypes : SampleWindow {
  WorkList<Site> sites;
  GenotypePosteriors plain;  ///< without artefacts. PL and QD come from these, and so stay on GATK's scale
  GenotypePosteriors final;  ///< with artefacts. GT, GQ and QUAL come from these
  /// For each site, the sums of the plain posteriors and then of the final ones.
  WorkList<std::span<Wide>> sums;
  int chosen = 0;  ///< the haplotype genotype that is called
  WorkList<Artefact> artefacts;
  WorkList<RejectedAllele> rejected;  ///< by site, the best supported first

  /// The haplotypes of the called genotype.
  [[nodiscard]] PLAIT_HD std::span<const int> members() const { return genotypes.members(chosen); }
  /// A mask of the reference and the called alleles.
  [[nodiscard]] PLAIT_HD u64 called_alleles(const Site& site) const { return 1 | site.alleles_on(members()); }

  /// The posteriors of a site's genotypes.
  [[nodiscard]] PLAIT_HD SitePosteriors plain_at(int site) const { return {sites[site], *this, sums[2 * site]}; }
  [[nodiscard]] PLAIT_HD SitePosteriors final_at(int site) const { return {sites[site], *this, sums[(2 * site) + 1]}; }

  /// Sums the posteriors at the sites that have no sums yet.
  template <LaneGroup Lanes>
  PLAIT_HD void sum_new_sites(Lanes lanes, Workspace& memory) {
    const int first = sums.size();
    while (sums.size() < 2 * sites.size())
      sums.push(lanes, memory.take<Wide>(multiset_count(sites[sums.size() / 2].allele_count, genotypes.ploidy())));
    lanes.each(sums.size() - first, [&](int added) {
      const int index = first + added;
      sum_posteriors(sites[index / 2], genotypes, index % 2 == 0 ? plain : final, sums[index]);
    });
  }
};

}  // namespace plait::genotype
