#include "callers/records/record_likelihoods.hpp"

#include <algorithm>
#include <limits>

#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

/// A joint genotyper has neither the priors nor the artefacts that ruled out an extra allele. It would drop a called
/// ALT that an extra allele could replace, and would take any genotype with PL 0. These floors prevent both.
void raise_extra_allele_pls(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const int vcf_alleles = draft.vcf_alleles();
  const std::vector<int> evidence = best_pls_without(vcf_alleles, call);
  const std::vector<int> rejected = rejected_alleles(genotyped, draft.site);
  auto next = call.likelihoods.begin();
  each_multiset(size_of(draft.alleles), call.ploidy, [&](std::span<const int> genotype) {
    int& likelihood = *next++;
    if (genotype.back() < vcf_alleles) return;
    likelihood = std::max(likelihood, 1);
    for (int allele = 1; allele < size_of(draft.alleles); ++allele) {
      const bool has_it = std::ranges::binary_search(genotype, allele);
      if (allele < vcf_alleles && !has_it) likelihood = std::max(likelihood, evidence[allele]);
      if (allele >= vcf_alleles && has_it && std::ranges::count(rejected, draft.alleles[allele]) > 0)
        likelihood = std::max(likelihood, call.quality);
    }
  });
}

/// A row per fragment, of its likelihoods for the listed alleles and then for <NON_REF>, which gets the lowest of them.
std::vector<double> allele_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft) {
  const genotype::Site& site = genotyped.sites[draft.site];
  std::vector<double> rows;
  rows.reserve(draft.support.size() * (draft.alleles.size() + 1));
  std::array<double, kMaxHaplotypes> buffer;
  for (const genotype::AlleleSupport& fragment : draft.support) {
    const std::span<const double> best =
        genotype::best_by_allele(genotyped.fragments.likelihoods(fragment.fragment), site, buffer);
    for (const int allele : draft.alleles) rows.push_back(best[allele]);
    rows.push_back(std::ranges::min(std::span(rows).last(draft.alleles.size())));
  }
  return rows;
}

/// Replaces the genotype's last allele with each listed allele, and returns the result with the highest PL.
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

std::vector<int> best_pls_without(int alleles, const SampleCall& call) {
  std::vector<int> best(alleles, std::numeric_limits<int>::max());
  auto likelihood = call.likelihoods.begin();
  each_multiset(alleles, call.ploidy, [&](std::span<const int> genotype) {
    for (int allele = 1; allele < alleles; ++allele) {
      if (!std::ranges::binary_search(genotype, allele)) best[allele] = std::min(best[allele], *likelihood);
    }
    ++likelihood;
  });
  return best;
}

void set_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const genotype::SitePosteriors& posteriors = genotyped.plain.sites[draft.site];
  std::vector<double> likelihoods;
  each_multiset(size_of(draft.alleles), call.ploidy, [&](std::span<const int> listed) {
    likelihoods.push_back(posteriors.log10_likelihood(remapped_index(listed, draft.alleles)));
  });
  const double best = std::ranges::max(std::span(likelihoods).first(multiset_count(draft.vcf_alleles(), call.ploidy)));
  call.likelihoods.resize(likelihoods.size());
  std::ranges::transform(likelihoods, call.likelihoods.begin(),
                         [&](double likelihood) { return phred_of_log10(likelihood - best); });
  if (draft.extra_alleles > 0) raise_extra_allele_pls(genotyped, draft, call);
}

// The listed PLs come from whole haplotypes, and <NON_REF> is on none. Fragments can only say how much worse it fits
// than a listed allele. Each PL is that difference plus a neighbouring genotype's PL, which comes earlier in VCF.
void add_non_ref_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const int non_ref = size_of(draft.alleles);
  const std::vector<double> rows = allele_likelihoods(genotyped, draft);
  const auto log10_likelihood = [&](std::span<const int> genotype) {
    Log10Product product;
    for (std::size_t row = 0; row < rows.size(); row += non_ref + 1) {
      double sum = 0;
      for (const int allele : genotype) sum += rows[row + allele];
      product.multiply(sum);
    }
    return product.value();
  };
  each_multiset(non_ref + 1, call.ploidy, [&](std::span<const int> genotype) {
    if (genotype.back() != non_ref) return;
    const std::vector<int> neighbour = least_likely_neighbour(genotype, call.likelihoods);
    call.likelihoods.push_back(call.likelihoods[multiset_index(neighbour)] +
                               phred_of_log10(log10_likelihood(genotype) - log10_likelihood(neighbour)));
  });
}

}  // namespace plait::records
