#include "callers/records/annotations.hpp"

#include <algorithm>
#include <array>
#include <numeric>

#include "callers/records/record_likelihoods.hpp"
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

template <class IsAlt>
RankSums rank_sums_of(std::span<const genotype::AlleleSupport> support, IsAlt is_alt) {
  std::vector<int> values(support.size());
  const auto of = [&](auto value) {
    std::size_t alts = 0;
    std::size_t refs = 0;
    for (const genotype::AlleleSupport& fragment : support) {
      if (is_alt(fragment.allele)) values[alts++] = value(fragment);
      if (fragment.allele == 0) values[values.size() - ++refs] = value(fragment);
    }
    return rank_sum(std::span(values).first(alts), std::span(values).last(refs));
  };
  return {of([](const genotype::AlleleSupport& s) { return s.read.mapq; }),
          of([](const genotype::AlleleSupport& s) { return s.at_event.quality; }),
          of([](const genotype::AlleleSupport& s) { return s.at_event.end_distance; })};
}

void count_strand(const genotype::AlleleSupport& fragment, StrandTable& table) {
  if (fragment.allele == 0) ++(fragment.read.reverse ? table.ref_reverse : table.ref_forward);
  if (fragment.allele > 0) ++(fragment.read.reverse ? table.alt_reverse : table.alt_forward);
}

std::vector<AlleleAnnotations> annotate_alleles(const Variant& variant,
                                                std::span<const genotype::AlleleSupport> support) {
  std::vector<AlleleAnnotations> all(variant.alleles.size());
  count_by_allele(support, all);
  for (int allele = 1; allele < size_of(all); ++allele)
    all[allele].rank_sums = rank_sums_of(support, [&](int other) { return other == allele; });
  return all;
}

/// MLEAC counts each ALT in the samples' genotypes with the lowest PL, which ignore the priors.
std::vector<int> mleac(const Variant& variant) {
  std::vector<int> counts(variant.alleles.size());
  std::vector<int> genotype;
  for (const SampleCall& sample : variant.samples) {
    genotype = sample.genotype;
    if (!genotype.empty() && !sample.likelihoods.empty()) {
      std::ranges::fill(genotype, 0);
      for (auto steps = std::ranges::min_element(sample.likelihoods) - sample.likelihoods.begin(); steps > 0; --steps)
        next_multiset(genotype, size_of(counts));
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

void annotate(Variant& variant, double quality, std::span<const genotype::AlleleSupport> all, bool by_allele) {
  // To stay on GATK's scales, the annotations use only the reads that GATK would keep, if there are any.
  std::vector<genotype::AlleleSupport> trusted;
  trusted.reserve(all.size());
  std::ranges::copy_if(all, std::back_inserter(trusted), [](const genotype::AlleleSupport& s) {
    return s.read.mapq >= kTrustedMappingQuality && s.fits;
  });
  if (trusted.empty()) trusted.assign(all.begin(), all.end());
  Annotations& info = variant.info;
  info.depth = size_of(all);
  info.annotated_fragments = size_of(trusted);
  for (const genotype::AlleleSupport& fragment : trusted) {
    info.mapq_squares += i64{fragment.read.mapq} * fragment.read.mapq;
    count_strand(fragment, info.strands);
    count_strand(fragment, variant.samples[0].strands);
  }
  info.rank_sums = rank_sums_of(trusted, [](int allele) { return allele > 0; });
  if (by_allele) info.by_allele = annotate_alleles(variant, trusted);
  set_quality_by_depth(variant, quality);
  count_genotypes(variant);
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

void count_by_allele(std::span<const genotype::AlleleSupport> support, std::span<AlleleAnnotations> alleles) {
  for (AlleleAnnotations& allele : alleles) {
    allele.forward = allele.reverse = 0;
    allele.mapq_squares = 0;
  }
  for (const genotype::AlleleSupport& fragment : support) {
    if (fragment.allele == genotype::AlleleSupport::kUndecided) continue;
    AlleleAnnotations& allele = alleles[fragment.allele];
    ++(fragment.read.reverse ? allele.reverse : allele.forward);
    allele.mapq_squares += i64{fragment.read.mapq} * fragment.read.mapq;
  }
}

void count_genotypes(Variant& variant) {
  variant.info.mleac = mleac(variant);
  variant.info.excess_het = excess_het_of(variant);
}

}  // namespace plait::records
