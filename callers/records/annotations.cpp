#include "callers/records/annotations.hpp"

#include <algorithm>
#include <array>
#include <boost/container/small_vector.hpp>
#include <limits>
#include <numeric>

#include "callers/records/statistics.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::records {
namespace {

/// Several variants on one haplotype multiply QUAL but not depth, so QD is capped. GATK also keeps it under this.
constexpr double kMaxQualityByDepth = 35;

/// QD counts the depth of the samples that carry an allele for which `is_alt` holds.
template <class IsAlt>
double quality_by_depth(const Variant& variant, double quality, IsAlt is_alt) {
  int depth = 0;
  for (const SampleCall& sample : variant.samples) {
    if (std::ranges::any_of(sample.genotype, is_alt))
      depth += std::accumulate(sample.allele_depths.begin(), sample.allele_depths.end(), 0);
  }
  return depth == 0 ? 0 : std::min(kMaxQualityByDepth, quality / depth);
}

/// MLEAC counts each ALT in the samples' genotypes with the lowest PL, which ignore the priors.
std::vector<int> mleac(const Variant& variant) {
  std::vector<int> counts(variant.alleles.size());
  for (const SampleCall& sample : variant.samples) {
    boost::container::small_vector<int, 2> genotype(sample.genotype.begin(), sample.genotype.end());
    if (!genotype.empty() && !sample.likelihoods.empty()) {
      std::ranges::fill(genotype, 0);
      for (auto steps = std::ranges::min_element(sample.likelihoods) - sample.likelihoods.begin(); steps > 0; --steps)
        next_multiset({genotype.data(), genotype.size()}, size_of(counts));
    }
    for (const int allele : genotype) ++counts[allele];
  }
  counts.erase(counts.begin());
  return counts;
}

std::optional<double> excess_het_of(const Variant& variant) {
  std::array<int, 3> by_ref_copies{};
  for (const SampleCall& sample : variant.samples) {
    if (sample.genotype.size() == 2) ++by_ref_copies[std::ranges::count(sample.genotype, 0)];
  }
  if (by_ref_copies == std::array{0, 0, 0}) return {};
  return excess_het(by_ref_copies[2], by_ref_copies[1], by_ref_copies[0]);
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

void set_quality_by_depth(Variant& variant, double quality) {
  variant.info.quality_by_depth = quality_by_depth(variant, quality, [](int allele) { return allele > 0; });
  std::vector<AlleleAnnotations>& all = variant.info.by_allele;
  // An allele's quality is the sum, over samples, of the best PL without it.
  std::vector<double> qualities(all.size());
  for (const SampleCall& sample : variant.samples) {
    if (!all.empty() && !sample.likelihoods.empty())
      std::ranges::transform(qualities, best_pls_without(size_of(all), sample), qualities.begin(), std::plus());
  }
  for (int allele = 1; allele < size_of(all); ++allele)
    all[allele].quality_by_depth =
        quality_by_depth(variant, qualities[allele], [&](int other) { return other == allele; });
}

void count_genotypes(Variant& variant) {
  variant.info.mleac = mleac(variant);
  variant.info.excess_het = excess_het_of(variant);
}

}  // namespace plait::records
