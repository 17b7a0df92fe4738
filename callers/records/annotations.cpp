#include "callers/records/annotations.hpp"

#include <algorithm>
#include <array>
#include <limits>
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

/// To stay on GATK's scales, the annotations use only the reads that GATK would keep, if there are any.
class Trust {
 public:
  explicit Trust(std::span<const genotype::AlleleSupport> all) {
    if (std::ranges::any_of(all, *this)) return;
    least_mapq_ = 0;
    any_fit_ = 1;
  }

  /// It has no branch, since a processor could not predict one.
  bool operator()(const genotype::AlleleSupport& fragment) const {
    return (static_cast<int>(fragment.read.mapq >= least_mapq_) & (static_cast<int>(fragment.fits) | any_fit_)) != 0;
  }

 private:
  int least_mapq_ = kTrustedMappingQuality;
  int any_fit_ = 0;  ///< 1 if a read is trusted however badly it fits
};

/// Tests the trusted fragments of the alleles in `alts` against those of REF.
RankSums rank_sums_of(std::span<const genotype::AlleleSupport> all, Trust is_trusted, Range alts) {
  if (all.empty()) return {};
  constexpr Range kNone{std::numeric_limits<int>::max(), 0};
  const auto widen = [](Range& range, int value) { range = range.hull({value, value + 1}); };
  Range mapqs = kNone;
  Range qualities = kNone;
  Range distances = kNone;
  for (const genotype::AlleleSupport& fragment : all) {
    widen(mapqs, fragment.read.mapq);
    widen(qualities, fragment.at_event.quality);
    widen(distances, fragment.at_event.end_distance);
  }
  RankSum mapq(mapqs);
  RankSum quality(qualities);
  RankSum distance(distances);
  for (const genotype::AlleleSupport& fragment : all) {
    const int allele = fragment.allele | (static_cast<int>(is_trusted(fragment)) - 1);  // negative if not trusted
    const bool is_alt = static_cast<u32>(allele - alts.begin) < static_cast<u32>(alts.length());
    mapq.add(fragment.read.mapq, is_alt, allele == 0);
    quality.add(fragment.at_event.quality, is_alt, allele == 0);
    distance.add(fragment.at_event.end_distance, is_alt, allele == 0);
  }
  return {mapq.z(), quality.z(), distance.z()};
}

/// Sets what MQ, FS and SOR are made from.
void count_trusted(std::span<const genotype::AlleleSupport> all, Trust is_trusted, Annotations& info) {
  int count = 0;
  i64 squares = 0;
  int refs = 0;
  int alts = 0;
  int reverse_refs = 0;
  int reverse_alts = 0;
  for (const genotype::AlleleSupport& fragment : all) {
    const auto trusted = static_cast<int>(is_trusted(fragment));
    const int is_ref = trusted & static_cast<int>(fragment.allele == 0);
    const int is_alt = trusted & static_cast<int>(fragment.allele > 0);
    count += trusted;
    squares += i64{trusted} * fragment.read.mapq * fragment.read.mapq;
    refs += is_ref;
    alts += is_alt;
    reverse_refs += is_ref & static_cast<int>(fragment.read.reverse);
    reverse_alts += is_alt & static_cast<int>(fragment.read.reverse);
  }
  info.annotated_fragments = count;
  info.mapq_squares = squares;
  info.strands = {refs - reverse_refs, reverse_refs, alts - reverse_alts, reverse_alts};
}

std::vector<AlleleAnnotations> annotate_alleles(const Variant& variant,
                                                std::span<const genotype::AlleleSupport> support, Trust is_trusted) {
  std::vector<genotype::AlleleSupport> trusted;
  std::ranges::copy_if(support, std::back_inserter(trusted), is_trusted);
  std::vector<AlleleAnnotations> all(variant.alleles.size());
  count_by_allele(trusted, all);
  for (int allele = 1; allele < size_of(all); ++allele)
    all[allele].rank_sums = rank_sums_of(trusted, is_trusted, {allele, allele + 1});
  return all;
}

/// MLEAC counts each ALT in the samples' genotypes with the lowest PL, which ignore the priors.
std::vector<int> mleac(const Variant& variant) {
  std::vector<int> counts(variant.alleles.size());
  for (const SampleCall& sample : variant.samples) {
    genotype::Alleles genotype(sample.genotype.begin(), sample.genotype.end());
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

void annotate(Variant& variant, double quality, std::span<const genotype::AlleleSupport> all, bool by_allele) {
  const Trust is_trusted(all);
  Annotations& info = variant.info;
  info.depth = size_of(all);
  count_trusted(all, is_trusted, info);
  const StrandTable strands = variant.samples[0].strands = info.strands;
  if (strands.ref_forward + strands.ref_reverse > 0)
    info.rank_sums = rank_sums_of(all, is_trusted, {1, size_of(variant.alleles)});
  if (by_allele) info.by_allele = annotate_alleles(variant, all, is_trusted);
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
