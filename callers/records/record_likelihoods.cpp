#include "callers/records/record_likelihoods.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <limits>

#include "callers/fragments/preferences.hpp"
#include "plait/detail/base/multisets.hpp"
#include "plait/detail/base/phred.hpp"

namespace plait::records {
namespace {

/// A joint genotyper has neither the priors nor the artefacts that ruled out an extra allele. It would drop a called
/// ALT that an extra allele could replace, and would take any genotype with PL 0. These floors prevent both.
void raise_extra_allele_pls(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const int vcf_alleles = draft.vcf_alleles();
  const std::vector<int> evidence = best_pls_without(vcf_alleles, call);
  const genotype::Alleles rejected = rejected_alleles(genotyped, draft.site);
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

/// A column for each listed allele, and then one for <NON_REF>, which gets each fragment's lowest likelihood. A row is
/// one of the record's fragments.
fragments::Columns allele_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft) {
  const fragments::Fragments& all = genotyped.fragments;
  const int non_ref = size_of(draft.alleles);
  fragments::Columns of_all;
  of_all.assign(1, all.count(), 0);
  fragments::Columns columns;
  columns.assign(non_ref + 1, size_of(draft.support), 1);
  for (int index = 0; index < non_ref; ++index) {
    const u64 haplotypes = genotyped.sites[draft.site].haplotypes_with(bit(draft.alleles[index]), all.haplotypes());
    fragments::find_best(all.likelihoods(), haplotypes, of_all[0]);
    for (int row = 0; row < size_of(draft.support); ++row) {
      const double likelihood = columns[index][row] = of_all[0][draft.support[row].fragment];
      columns[non_ref][row] = index == 0 ? likelihood : std::min(columns[non_ref][row], likelihood);
    }
  }
  return columns;
}

/// Replaces the genotype's last allele with each listed allele, and returns the result with the highest PL.
genotype::Alleles least_likely_neighbour(std::span<const int> genotype, std::span<const int> likelihoods) {
  genotype::Alleles worst;
  genotype::Alleles neighbour;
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
  const genotype::SitePosteriors posteriors = genotyped.plain_at(draft.site);
  boost::container::small_vector<Wide, 10> likelihoods(multiset_count(size_of(draft.alleles), call.ploidy));
  for (int index = 0; index < size_of(likelihoods); ++index)
    likelihoods[index] = posteriors.likelihood(remapped_index(posteriors.alleles(index), draft.alleles));
  const Wide best =
      *std::max_element(likelihoods.begin(), likelihoods.begin() + multiset_count(draft.vcf_alleles(), call.ploidy));
  call.likelihoods.resize(likelihoods.size());
  std::ranges::transform(likelihoods, call.likelihoods.begin(), [&](Wide likelihood) {
    return likelihood == best ? 0 : phred_of_log10((likelihood / best).log10());
  });
  if (draft.extra_alleles > 0) raise_extra_allele_pls(genotyped, draft, call);
}

// The listed PLs come from whole haplotypes, and <NON_REF> is on none. Fragments can only say how much worse it fits
// than a listed allele. Each PL is that difference plus a neighbouring genotype's PL, which comes earlier in VCF.
void add_non_ref_likelihoods(const genotype::WindowGenotypes& genotyped, const SiteRecord& draft, SampleCall& call) {
  const int non_ref = size_of(draft.alleles);
  const fragments::Columns columns = allele_likelihoods(genotyped, draft);
  const auto likelihood_of = [&](std::span<const int> genotype) {
    Wide likelihood;
    fragments::multiply_genotypes(columns, genotype, nullptr, {&likelihood, 1});
    return likelihood;
  };
  call.likelihoods.reserve(multiset_count(non_ref + 1, call.ploidy));
  each_multiset(non_ref + 1, call.ploidy, [&](std::span<const int> genotype) {
    if (genotype.back() != non_ref) return;
    const genotype::Alleles neighbour = least_likely_neighbour(genotype, call.likelihoods);
    call.likelihoods.push_back(call.likelihoods[multiset_index(neighbour)] +
                               phred_of_log10((likelihood_of(genotype) / likelihood_of(neighbour)).log10()));
  });
}

}  // namespace plait::records
