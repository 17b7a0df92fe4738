#include "callers/fractions/fraction_records.hpp"

#include <algorithm>
#include <numeric>

#include "callers/records/annotations.hpp"

namespace plait::fractions {
namespace {

/// From this fraction, an allele that the germline caller missed is written as homozygous.
constexpr double kHomozygousFraction = 0.9;
/// Alignments show a longer indel too seldom for their count to be its fraction.
constexpr int kLongestCountedIndel = 20;

/// The record's index of the allele, or 0.
int index_in(const Variant& record, const TestedAllele& allele) {
  for (int index = 1; record.pos == allele.pos && index < size_of(record.alleles); ++index) {
    if (minimal_allele(record.alleles[0], record.alleles[index]) ==
        std::pair<std::string_view, std::string_view>(allele.ref, allele.alt))
      return index;
  }
  return 0;
}

template <class Item>
std::span<Item> starting_in(std::span<Item> sorted, Range range) {
  const auto from = [&](int pos) { return std::ranges::lower_bound(sorted, pos, {}, &Item::pos); };
  return {from(range.begin), from(range.end)};
}

const TestedAllele* find_tested(std::span<const TestedAllele> alleles, const Variant& record, int index) {
  for (const TestedAllele& allele : starting_in(alleles, {record.pos, record.pos + 1})) {
    if (index_in(record, allele) == index) return &allele;
  }
  return nullptr;
}

/// The count over all reads is the more exact, unless the alignments spell the allele in several ways. It then differs
/// from AD, which is from realigned reads, by more than chance.
double fraction_of(const SampleCall& call, int index, const TestedAllele* allele, int sample) {
  constexpr double kMostStandardErrors = 4;
  const int decided = std::reduce(call.allele_depths.begin(), call.allele_depths.end());
  const double realigned = decided == 0 ? std::nan("") : static_cast<double>(call.allele_depths[index]) / decided;
  if (allele == nullptr || std::abs(size_of(allele->ref) - size_of(allele->alt)) > kLongestCountedIndel)
    return realigned;
  const Support& counted = allele->samples[sample].counts.fragments;
  const bool differs = std::abs(counted.fraction() - realigned) > kMostStandardErrors / (2 * std::sqrt(decided));
  return counted.depth() <= decided || differs ? realigned : counted.fraction();
}

void add_fractions(std::span<const TestedAllele> alleles, Variant& record) {
  for (int index = 1; index < size_of(record.alleles); ++index) {
    const TestedAllele* allele = find_tested(alleles, record, index);
    for (int sample = 0; SampleCall& call : record.samples)
      call.fractions.push_back(fraction_of(call, index, allele, sample++));
  }
}

bool passes(const SampleVerdict& verdict) { return verdict.is_frequent && verdict.filters.empty(); }

SampleCall call_of(const SampleVerdict& verdict, bool has_allele) {
  const Support& fragments = verdict.counts.fragments;
  SampleCall call;
  call.allele_depths = {fragments.ref, fragments.alt};
  call.depth = fragments.depth();
  call.fractions = {call.depth == 0 ? std::nan("") : fragments.fraction()};
  const Support& forward = verdict.counts[Stratum::kForward];
  const Support& reverse = verdict.counts[Stratum::kReverse];
  call.strands = {forward.ref, reverse.ref, forward.alt, reverse.alt};
  if (call.depth > 0)
    call.genotype = {has_allele && fragments.fraction() >= kHomozygousFraction ? 1 : 0, has_allele ? 1 : 0};
  call.quality = has_allele ? static_cast<int>(std::min<double>(verdict.quality, kMaxGenotypeQuality)) : 0;
  return call;
}

/// If the allele passes in any sample, only those have it in GT. Otherwise the record has the best sample's filters.
Variant record_of(const TestedAllele& allele, int contig) {
  const SampleVerdict& best = *std::ranges::max_element(allele.samples, {}, [](const SampleVerdict& one) {
    return std::tuple(passes(one), one.is_frequent, one.quality);
  });
  Variant record;
  record.contig = contig;
  record.pos = allele.pos;
  record.alleles = {allele.ref, allele.alt};
  record.quality = best.quality;
  record.filters = best.filters;
  record.is_minor = record.fits_nuclear_copy = true;
  Annotations& info = record.info;
  for (const SampleVerdict& verdict : allele.samples) {
    const bool has_allele = passes(best) ? passes(verdict) : verdict.is_frequent;
    const SampleCall& call = record.samples.emplace_back(call_of(verdict, has_allele));
    record.fits_nuclear_copy = record.fits_nuclear_copy && (!has_allele || verdict.fits_nuclear_copy);
    info.depth += call.depth;
    info.annotated_fragments += call.allele_depths[0] + call.allele_depths[1];
    info.mapq_squares += static_cast<i64>(verdict.counts.ref_mapq_squares + verdict.counts.alt_mapq_squares);
    info.strands = {
        info.strands.ref_forward + call.strands.ref_forward, info.strands.ref_reverse + call.strands.ref_reverse,
        info.strands.alt_forward + call.strands.alt_forward, info.strands.alt_reverse + call.strands.alt_reverse};
  }
  records::set_quality_by_depth(record, record.quality);
  records::count_genotypes(record);
  return record;
}

/// These filters say that the allele is no chromosome's, and leave open that it is in some of the cells.
bool may_be_minor(const Variant& record) {
  bool may_be = !record.passes();
  for (const VcfFilter filter :
       {VcfFilter::kCollapsedCopy, VcfFilter::kSharedError, VcfFilter::kSlippage, VcfFilter::kConflict})
    may_be = may_be && !record.filters.has(filter);
  return may_be;
}

/// A common allele is another spelling of a passing record over it whose own spelling the alignments do not show.
bool is_other_spelling(const TestedAllele& allele, std::span<const TestedAllele> alleles,
                       std::span<const Variant> germline) {
  const auto is_common = [](const TestedAllele* tested) {
    return tested != nullptr && std::ranges::any_of(tested->samples, [](const SampleVerdict& one) {
             return one.counts.fragments.fraction() >= kCommonFraction;
           });
  };
  if (!is_common(&allele)) return false;
  for (const Variant& record : starting_in(germline, {allele.pos - kMaxIndelLength, allele.span.end + 1})) {
    if (!record.passes() || record.end() < allele.pos) continue;
    for (int index = 1; index < size_of(record.alleles); ++index) {
      if (record.is_alternate(index) && !is_common(find_tested(alleles, record, index))) return true;
    }
  }
  return false;
}

/// In a cohort, a sample may have at a low fraction what another has in its genotype.
bool has_new_carrier(const Variant& germline, int index, const TestedAllele& allele) {
  for (std::size_t sample = 0; sample < allele.samples.size(); ++sample) {
    if (passes(allele.samples[sample]) && std::ranges::count(germline.samples[sample].genotype, index) == 0)
      return true;
  }
  return false;
}

/// A sample that has the allele in the germline record gets no second genotype for it.
Variant without_carriers(Variant minor, const Variant& germline, int index) {
  for (std::size_t sample = 0; sample < minor.samples.size(); ++sample) {
    if (std::ranges::count(germline.samples[sample].genotype, index) == 0) continue;
    minor.samples[sample].genotype.clear();
    minor.samples[sample].quality = 0;
  }
  records::set_quality_by_depth(minor, minor.quality);
  records::count_genotypes(minor);
  return minor;
}

}  // namespace

void add_fraction_records(std::span<const TestedAllele> alleles, int contig, std::vector<Variant>& records) {
  for (Variant& record : records) add_fractions(alleles, record);
  std::vector<Variant> added;
  std::vector<bool> is_replaced(records.size());
  for (const TestedAllele& allele : alleles) {
    if (std::ranges::none_of(allele.samples, &SampleVerdict::is_frequent)) continue;
    Variant minor = record_of(allele, contig);
    const std::span<Variant> there = starting_in(std::span(records), {allele.pos, allele.pos + 1});
    const auto same = std::ranges::find_if(there, [&](const Variant& record) { return index_in(record, allele) > 0; });
    if (same == there.end()) {
      if (!is_other_spelling(allele, alleles, records)) added.push_back(std::move(minor));
    } else if (minor.passes() && may_be_minor(*same)) {
      is_replaced[&*same - records.data()] = !same->forced && same->alleles.size() == 2;
      added.push_back(std::move(minor));
    } else if (same->passes() && has_new_carrier(*same, index_in(*same, allele), allele)) {
      added.push_back(without_carriers(std::move(minor), *same, index_in(*same, allele)));
    }
  }
  std::vector<Variant> kept;
  for (std::size_t index = 0; index < records.size(); ++index) {
    if (!is_replaced[index]) kept.push_back(std::move(records[index]));
  }
  std::ranges::move(added, std::back_inserter(kept));
  std::ranges::stable_sort(kept, {}, &Variant::pos);
  records = std::move(kept);
}

}  // namespace plait::fractions
