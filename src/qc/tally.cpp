#include "src/qc/tally.hpp"

#include <numeric>

#include "callers/records/substitution.hpp"

namespace plait::qc {
namespace {

void add_each(std::span<const u64> more, std::span<u64> sums) {
  std::ranges::transform(more, sums, sums.begin(), std::plus());
}

template <class Value>
void add_by_key(const std::map<int, Value>& more, std::map<int, Value>& sums) {
  for (const auto& [key, value] : more) sums[key].add(value);
}

}  // namespace

void Depths::add(const Depths& more) {
  if (more.length == 0) return;
  *this = {length + more.length, sum + more.sum, length == 0 ? more.min : std::min(min, more.min),
           std::max(max, more.max)};
}

u64 StateCounts::total() const { return std::reduce(bases.begin(), bases.end()); }

std::optional<double> StateCounts::callable_share() const {
  return ratio((*this)[callable::BaseState::kCallable], total() - (*this)[callable::BaseState::kRefN] - absent);
}

void StateCounts::add(callable::BaseState state, int count, bool are_absent) {
  bases[static_cast<int>(state)] += count;
  if (are_absent && state != callable::BaseState::kRefN) absent += count;
}

void StateCounts::add(const StateCounts& more) {
  add_each(more.bases, bases);
  absent += more.absent;
}

void ContigTally::add(const ContigTally& more) {
  depths.add(more.depths);
  n_bases += more.n_bases;
  histogram.resize(std::max(histogram.size(), more.histogram.size()));
  add_each(more.histogram, histogram);
}

void RegionTally::add_gap(int contig, callable::StateRun gap) {
  if (gaps.size() > kMostListedGaps) return;
  auto* last = gaps.empty() ? nullptr : &gaps.back();
  if (last != nullptr && last->first == contig && last->second.state == gap.state &&
      last->second.range.end == gap.range.begin) {
    last->second.range.end = gap.range.end;
  } else {
    gaps.emplace_back(contig, gap);
  }
}

void RegionTally::add(const RegionTally& more) {
  depths.add(more.depths);
  states.add(more.states);
  for (const auto& [contig, gap] : more.gaps) add_gap(contig, gap);
}

void VariantTally::count(const Variant& record, int sample) {
  const SampleCall& call = record.samples[sample];
  if (!record.passes() || record.is_minor || !record.has_alt(call)) return;
  ++records;
  const std::vector<int>& genotype = call.genotype;
  const auto is_explicit = [&](int allele) { return allele == 0 || record.is_alternate(allele); };
  const auto copies_of_first = std::ranges::count(genotype, *std::ranges::find_if(genotype, is_explicit));
  const bool is_het = std::ranges::count_if(genotype, is_explicit) > copies_of_first;
  het += is_het ? 1 : 0;
  hom_alt += !is_het && copies_of_first > 1 ? 1 : 0;
  const int depth = std::reduce(call.allele_depths.begin(), call.allele_depths.end());
  for (int allele = 1; allele < size_of(record.alleles); ++allele) {
    if (std::ranges::count(genotype, allele) == 0) continue;
    const records::Substitution change = records::substitution_of(record, allele);
    if (change == records::Substitution::kNone) continue;
    ++(change == records::Substitution::kTransition ? transitions : transversions);
    if (depth > 0) ++balance[((kBalanceSteps * call.allele_depths[allele]) + (depth / 2)) / depth];
  }
}

void VariantTally::add(const VariantTally& more) {
  records += more.records;
  het += more.het;
  hom_alt += more.hom_alt;
  transitions += more.transitions;
  transversions += more.transversions;
  add_each(more.balance, balance);
}

void Tally::add(const Tally& more) {
  add_by_key(more.contigs, contigs);
  add_by_key(more.chart, chart);
  add_by_key(more.parts, parts);
  states.add(more.states);
  for (const auto& [index, counts] : more.libraries) libraries[index].add(counts);
  variants.add(more.variants);
}

}  // namespace plait::qc
