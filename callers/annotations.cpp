#include "callers/annotations.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "callers/multisets.hpp"
#include "callers/statistics.hpp"

namespace plait {
namespace {

/// Several events on one haplotype multiply QUAL but not depth. GATK also keeps QD under this.
constexpr double kMaxQualityByDepth = 35;

std::vector<int> likeliest_counts(const Variant& variant) {
  std::vector<int> counts(variant.alleles.size());
  for (const SampleCall& sample : variant.samples) {
    if (sample.genotype.empty()) continue;
    std::vector<int> genotype(sample.ploidy);
    for (auto pl = sample.likelihoods.begin(); *pl != 0; ++pl) next_multiset(genotype, size_of(counts));
    for (const int allele : genotype) ++counts[allele];
  }
  counts.erase(counts.begin());
  return counts;
}

double quality_by_depth(const Variant& variant, double quality) {
  int depth = 0;
  for (const SampleCall& sample : variant.samples) {
    if (std::ranges::none_of(sample.genotype, [](int allele) { return allele > 0; })) continue;
    depth += std::accumulate(sample.allele_depths.begin(), sample.allele_depths.end(), 0);
  }
  return std::min(kMaxQualityByDepth, quality / depth);
}

std::optional<double> excess_het_of(const Variant& variant) {
  std::array<int, 3> by_ref_copies{};
  for (const SampleCall& sample : variant.samples) {
    if (sample.genotype.size() == 2) ++by_ref_copies[std::ranges::count(sample.genotype, 0)];
  }
  if (by_ref_copies == std::array{0, 0, 0}) return {};
  return excess_het(by_ref_copies[2], by_ref_copies[1], by_ref_copies[0]);
}

template <class Value>
std::optional<double> rank_sum_of(std::span<const Support> support, Value value) {
  std::vector<int> values(support.size());
  std::size_t alts = 0;
  std::size_t refs = 0;
  for (const Support& fragment : support) {
    if (fragment.allele > 0) values[alts++] = value(fragment);
    if (fragment.allele == 0) values[values.size() - ++refs] = value(fragment);
  }
  return rank_sum(std::span(values).first(alts), std::span(values).last(refs));
}

}  // namespace

Annotations annotate(const Variant& variant, double quality, std::span<const Support> all) {
  // GATK's scales are those of the reads that it keeps.
  std::vector<Support> support;
  std::ranges::copy_if(all, std::back_inserter(support),
                       [](const Support& s) { return s.read.mapq >= kTrustedMappingQuality && s.fits; });
  if (support.empty()) support.assign(all.begin(), all.end());
  StrandTable strands;
  double mapq_squares = 0;
  for (const Support& fragment : support) {
    mapq_squares += fragment.read.mapq * fragment.read.mapq;
    if (fragment.allele == 0) ++(fragment.read.reverse ? strands.ref_reverse : strands.ref_forward);
    if (fragment.allele > 0) ++(fragment.read.reverse ? strands.alt_reverse : strands.alt_forward);
  }
  return {
      .likeliest_counts = likeliest_counts(variant),
      .depth = size_of(all),
      .quality_by_depth = quality_by_depth(variant, quality),
      .fisher_strand = fisher_strand(strands),
      .strand_odds_ratio = strand_odds_ratio(strands),
      .mapping_quality = std::sqrt(mapq_squares / size_of(support)),
      .excess_het = excess_het_of(variant),
      .mapq_rank_sum = rank_sum_of(support, [](const Support& s) { return s.read.mapq; }),
      .base_quality_rank_sum = rank_sum_of(support, [](const Support& s) { return s.sighting.quality; }),
      .read_position_rank_sum = rank_sum_of(support, [](const Support& s) { return s.sighting.end_distance; }),
  };
}

}  // namespace plait
