#pragma once
// Computes posteriors over a window's haplotype genotypes and sums them to sites, as Octopus does (Cooke et al. 2021).

#include "callers/genotype/artefacts.hpp"
#include "callers/genotype/collapsed_copies.hpp"
#include "callers/genotype/rejections.hpp"

namespace plait::genotype {

/// The most probable haplotype genotype would be penalised for every uncertain phase. Genotypes are therefore ranked by
/// the product of their site posteriors, and only ties by their own posterior. All records still come from one
/// genotype.
template <LaneGroup Lanes>
PLAIT_HD int choose_genotype(Lanes lanes, Workspace memory, const WindowGenotypes& genotyped) {
  const auto posterior_at = [&](int site, int genotype) {
    return genotyped.final_at(site).posterior(
        site_genotype(genotyped.sites[site], genotyped.genotypes.members(genotype)));
  };
  // Usually the likeliest has a majority at every site.
  const int sites = genotyped.sites.size();
  const int likeliest = genotyped.final.likeliest();
  if (first_where(lanes, {0, sites}, [&](int site) { return posterior_at(site, likeliest) <= Wide(0.501); }) == sites)
    return likeliest;
  const std::span<const Wide> scores = memory.fill(lanes, genotyped.genotypes.count(), [&](int genotype) {
    Wide score(1);
    for (int site = 0; site < sites; ++site) score *= posterior_at(site, genotype);
    return score;
  });
  int best = 0;
  for (int genotype = 1; genotype < size_of(scores); ++genotype) {
    const bool is_tie = scores[genotype] == scores[best];
    if (is_tie ? genotyped.final[genotype] > genotyped.final[best] : scores[genotype] > scores[best]) best = genotype;
  }
  return best;
}

/// Returns the likelihood of the best genotype, summed over its explanations.
template <LaneGroup Lanes>
PLAIT_OUTLINED Wide allow_for_artefacts(Lanes lanes, const Workspace& memory, model::ModelParts parts,
                                        double duplication_posterior, const fragments::Contaminant& contaminant,
                                        WindowGenotypes& genotyped) {
  return ArtefactSearch(lanes, memory, genotyped, parts, duplication_posterior).run(contaminant);
}

/// The window must have haplotypes, and at most kMaxGenotypes genotypes of them. It and `rates` must outlive `out`.
/// Returns false if there is nothing to genotype.
template <LaneGroup Lanes>
PLAIT_HD bool genotype_window(Lanes lanes, Workspace& memory, const ScoredWindow& window,
                              const model::SampleRates& rates, const GenotyperSettings& settings,
                              const GenotypeRequest& request, WindowGenotypes& out) {
  // Records may add a site for each force-called one, and for each MNP.
  const int spare_sites =
      request.forced_sites + (settings.max_mnp_distance > 0 ? size_of(window.events) + request.forced_sites : 0);
  out.sites = find_sites(lanes, memory, window, settings.spanning_deletions, spare_sites);
  if (out.sites.empty() && request.forced_sites == 0) return false;
  out.window = &window;
  out.rates = &rates;
  out.fragments = Fragments(lanes, memory, window, settings.parts.has(model::Part::kMappingQuality));
  if (request.ploidy == 2) out.fragments.use_tags(lanes, memory);
  out.genotypes = HaplotypeGenotypes(lanes, memory, size_of(window.haplotypes), request.ploidy);
  out.priors = model::HaplotypePriors(lanes, memory, window, rates, request.ploidy);
  const auto prior_of = [&](int genotype) { return out.priors.of_genotype(out.genotypes.members(genotype)); };
  out.genotype_priors = memory.fill(lanes, out.genotypes.count(), prior_of).data();
  const std::span<Wide> likelihoods = memory.take<Wide>(out.genotypes.count());
  fragments::genotype_likelihoods(lanes, memory, out.fragments, out.genotypes, likelihoods);
  fragments::Contaminant contaminant;
  if (rates.contamination > 0 && request.ploidy > 0)
    contaminant = fragments::allow_for_contaminant(lanes, memory, out, likelihoods);
  out.plain = GenotypePosteriors(lanes, memory, out.genotype_priors, likelihoods);

  out.final = out.plain.copy(lanes, memory);
  out.artefacts = WorkList<Artefact>(memory, kMaxArtefacts + 1);
  if (request.ploidy > 0) {
    const Wide fit = allow_for_artefacts(lanes, memory, settings.parts, request.copies.duplicated, contaminant, out);
    if (may_have_paralog(out, request.copies)) allow_for_paralog(lanes, memory, request.copies, fit, out);
  }
  out.sums = WorkList<std::span<Wide>>(memory, 2 * (out.sites.size() + spare_sites));
  out.sum_new_sites(lanes, memory);
  out.chosen = choose_genotype(lanes, memory, out);
  out.rejected = {};
  if (request.ploidy > 0) RejectionSearch(lanes, out).run(memory);
  return true;
}

/// If so, the window must be genotyped site by site, with fewer alleles.
PLAIT_HD inline bool has_too_many_alleles(const WindowGenotypes& genotyped, const GenotyperSettings& settings) {
  int most = 0;
  for (const Site& site : genotyped.sites) most = max_of(most, count_bits(genotyped.called_alleles(site)) - 1);
  return most > settings.max_alternate_alleles;
}

}  // namespace plait::genotype
