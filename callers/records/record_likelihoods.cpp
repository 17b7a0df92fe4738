#include "callers/records/record_likelihoods.hpp"

#include <algorithm>
#include <limits>

#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

/// For each of the record's own ALTs, the best PL without it or any extra allele. It is 0 for REF.
std::vector<int> evidence_by_allele(int own, const SampleCall& call) {
  std::vector<int> evidence(own, std::numeric_limits<int>::max());
  evidence[0] = 0;
  auto likelihood = call.likelihoods.begin();
  each_multiset(own, call.ploidy, [&](std::span<const int> genotype) {
    for (int allele = 1; allele < own; ++allele) {
      if (!std::ranges::binary_search(genotype, allele)) evidence[allele] = std::min(evidence[allele], *likelihood);
    }
    ++likelihood;
  });
  return evidence;
}

/// A joint genotyper has neither the priors nor the artefacts that ruled an extra allele out. It drops an ALT that
/// another allele could stand in for, and takes the genotype with PL 0. So an extra allele may do neither.
void hold_back_extra_alleles(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const int own = draft.own_alleles();
  const std::vector<int> evidence = evidence_by_allele(own, call);
  const std::vector<int> rejected = rejected_alleles(genotyped, draft.site);
  auto next = call.likelihoods.begin();
  each_multiset(size_of(draft.alleles), call.ploidy, [&](std::span<const int> genotype) {
    int& likelihood = *next++;
    if (genotype.back() < own) return;
    likelihood = std::max(likelihood, 1);
    for (int allele = 1; allele < size_of(draft.alleles); ++allele) {
      const bool has_it = std::ranges::binary_search(genotype, allele);
      if (allele < own && !has_it) likelihood = std::max(likelihood, evidence[allele]);
      if (allele >= own && has_it && std::ranges::count(rejected, draft.alleles[allele]) > 0)
        likelihood = std::max(likelihood, call.quality);
    }
  });
}

/// [fragment][listed allele, then the other]. On the other allele a fragment is as likely as on its worst listed one.
std::vector<double> allele_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft,
                                       int sample) {
  const genotype::Site& site = genotyped.sites[draft.site];
  std::vector<double> rows;
  rows.reserve(draft.support.size() * (draft.alleles.size() + 1));
  std::array<double, kMaxHaplotypes> room;
  for (const genotype::AlleleSupport& fragment : draft.support) {
    if (fragment.read.sample != sample) continue;
    const std::span<const double> best =
        genotype::best_by_allele(genotyped.fragments.likelihoods(fragment.fragment), site, room);
    for (const int allele : draft.alleles) rows.push_back(best[allele]);
    rows.push_back(std::ranges::min(std::span(rows).last(draft.alleles.size())));
  }
  return rows;
}

/// Of the genotypes that have a listed allele in place of this one's last, the one with the highest PL.
std::vector<int> least_likely_neighbour(std::span<const int> genotype, std::span<const int> likelihoods) {
  std::vector<int> worst;
  std::vector<int> neighbour;
  for (int allele = 0; allele < genotype.back(); ++allele) {
    neighbour.assign(genotype.begin(), genotype.end() - 1);
    neighbour.insert(std::ranges::upper_bound(neighbour, allele), allele);
    if (worst.empty() || likelihoods[multiset_index(neighbour)] > likelihoods[multiset_index(worst)]) worst = neighbour;
  }
  return worst;
}

}  // namespace

void set_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, int sample,
                     SampleCall& call) {
  const genotype::SitePosteriors& posteriors = genotyped.samples[sample].plain.sites[draft.site];
  std::vector<double> likelihoods;
  each_multiset(size_of(draft.alleles), call.ploidy, [&](std::span<const int> listed) {
    likelihoods.push_back(posteriors.log10_likelihood(renamed_index(listed, draft.alleles)));
  });
  const double best = std::ranges::max(std::span(likelihoods).first(multiset_count(draft.own_alleles(), call.ploidy)));
  call.likelihoods.resize(likelihoods.size());
  std::ranges::transform(likelihoods, call.likelihoods.begin(),
                         [&](double likelihood) { return phred_of_log10(likelihood - best); });
  if (draft.extra_alleles > 0) hold_back_extra_alleles(genotyped, draft, call);
}

// The listed PLs come from whole haplotypes, and the other allele lies on none. Fragments can only say how much worse
// it fits than a listed allele, so each PL is that difference added to a neighbour's, which VCF's order has put first.
void add_non_ref_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, int sample,
                             SampleCall& call) {
  const int other = size_of(draft.alleles);
  const std::vector<double> rows = allele_likelihoods(genotyped, draft, sample);
  const auto log10_likelihood = [&](std::span<const int> genotype) {
    Log10Product product;
    for (std::size_t row = 0; row < rows.size(); row += other + 1) {
      double sum = 0;
      for (const int allele : genotype) sum += rows[row + allele];
      product.multiply(sum);
    }
    return product.value();
  };
  each_multiset(other + 1, call.ploidy, [&](std::span<const int> genotype) {
    if (genotype.back() != other) return;
    const std::vector<int> neighbour = least_likely_neighbour(genotype, call.likelihoods);
    call.likelihoods.push_back(call.likelihoods[multiset_index(neighbour)] +
                               phred_of_log10(log10_likelihood(genotype) - log10_likelihood(neighbour)));
  });
}

}  // namespace plait::records
