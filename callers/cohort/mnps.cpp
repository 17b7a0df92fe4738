#include "callers/cohort/mnps.hpp"

#include <set>

#include "callers/records/annotations.hpp"
#include "plait/detail/base/bases.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

/// A phase is known when the other is at least this many Phred units less likely.
constexpr int kPhaseOdds = 20;

bool is_passing_snp(const Variant& record) {
  return record.passes() && !record.forced && std::ranges::all_of(record.alleles, [](const std::string& text) {
           return text.size() == 1 && text != kSpanningDeletion;
         });
}

bool is_het(const SampleCall& call) { return std::ranges::min(call.genotype) != std::ranges::max(call.genotype); }

bool can_join(const Variant& first, const Variant& next) {
  bool together = false;
  for (std::size_t sample = 0; sample < next.samples.size(); ++sample) {
    const SampleCall& a = first.samples[sample];
    const SampleCall& b = next.samples[sample];
    if (a.genotype.size() != b.genotype.size()) return false;
    if (!a.genotype.empty() && is_het(a) && is_het(b) && (!a.phase_set || a.phase_set != b.phase_set)) return false;
    for (std::size_t copy = 0; copy < a.genotype.size(); ++copy)
      together |= a.genotype[copy] > 0 && b.genotype[copy] > 0;
  }
  return together;
}

/// Each allele of the joined record, as its alleles in the two.
using Parts = std::array<std::vector<int>, 2>;

/// The two records saw the same fragments, so a genotype is as unlikely as its less likely part.
void join_call(const SampleCall& next, const Parts& parts, SampleCall& call) {
  const SampleCall first = call;
  const int alleles = size_of(parts[0]);
  const auto is = [&](int allele, int copy) {
    return parts[0][allele] == first.genotype[copy] && parts[1][allele] == next.genotype[copy];
  };
  for (int copy = 0; copy < size_of(call.genotype); ++copy) {
    for (call.genotype[copy] = 0; !is(call.genotype[copy], copy);) ++call.genotype[copy];
  }
  std::vector<int> called = call.genotype;
  std::ranges::sort(called);
  if (!call.phase_set) call.phase_set = next.phase_set;
  if (!call.phase_set) call.genotype = called;
  call.quality = std::min(first.quality, next.quality);
  call.allele_depths.assign(alleles, 0);
  for (const int allele : called)
    call.allele_depths[allele] = std::min(first.allele_depths[parts[0][allele]], next.allele_depths[parts[1][allele]]);
  call.likelihoods.clear();
  if (first.likelihoods.empty() || next.likelihoods.empty() || !multisets_fit(alleles, call.ploidy, kMaxGenotypes))
    return;
  const auto indices = [&](std::span<const int> genotype) {
    return std::pair(remapped_index(genotype, parts[0]), remapped_index(genotype, parts[1]));
  };
  each_multiset(alleles, call.ploidy, [&](std::span<const int> genotype) {
    const auto [in_first, in_next] = indices(genotype);
    const bool is_other_phase = indices(genotype) == indices(called) && !std::ranges::equal(genotype, called);
    call.likelihoods.push_back(std::max(first.likelihoods[in_first], next.likelihoods[in_next]) +
                               (is_other_phase ? kPhaseOdds : 0));
  });
  const int best = std::ranges::min(call.likelihoods);
  for (int& likelihood : call.likelihoods) likelihood -= best;
}

/// The annotations are those of the first record.
void join(const Variant& next, RefView ref, Variant& record) {
  Parts parts = {{{0}, {0}}};
  const std::string between = decode_bases(ref.of({record.end(), next.pos}));
  std::vector<std::string> alleles = {record.alleles[0] + between + next.alleles[0]};
  for (std::size_t sample = 0; sample < record.samples.size(); ++sample) {
    // The order of a sample's haplotypes may still change, and must not decide that of the ALTs.
    std::set<std::pair<int, int>> haplotypes;
    for (std::size_t copy = 0; copy < record.samples[sample].genotype.size(); ++copy)
      haplotypes.emplace(record.samples[sample].genotype[copy], next.samples[sample].genotype[copy]);
    for (const auto& [first, second] : haplotypes) {
      std::string text = record.alleles[first] + between + next.alleles[second];
      if (std::ranges::count(alleles, text) > 0) continue;
      alleles.push_back(std::move(text));
      parts[0].push_back(first);
      parts[1].push_back(second);
    }
  }
  for (std::size_t sample = 0; sample < record.samples.size(); ++sample)
    join_call(next.samples[sample], parts, record.samples[sample]);
  const std::vector<AlleleAnnotations> old = std::exchange(record.info.by_allele, {});
  for (std::size_t allele = 0; !old.empty() && allele < alleles.size(); ++allele)
    record.info.by_allele.push_back(parts[0][allele] > 0 ? old[parts[0][allele]]
                                                         : next.info.by_allele[parts[1][allele]]);
  record.alleles = std::move(alleles);
  record.quality = std::max(record.quality, next.quality);
  records::count_genotypes(record);
}

}  // namespace

void join_mnps(std::vector<Variant>& records, int distance, RefView ref) {
  std::vector<Variant> joined;
  bool is_open = false;
  for (Variant& record : records) {
    const bool is_snp = is_passing_snp(record);
    if (is_open && is_snp && record.pos < joined.back().end() + distance && can_join(joined.back(), record)) {
      join(record, ref, joined.back());
    } else {
      joined.push_back(std::move(record));
    }
    is_open = is_snp;
  }
  records = std::move(joined);
}

}  // namespace plait::cohort
