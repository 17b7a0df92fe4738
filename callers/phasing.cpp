#include "callers/phasing.hpp"

#include <algorithm>

namespace plait {
namespace {

constexpr double kMinLog10PhaseOdds = 2;

/// The haplotypes may lack the other phase, so its posterior alone could be small with no evidence at all.
bool share_a_fragment(const CalledSite& a, const CalledSite& b, int sample) {
  return std::ranges::any_of(a.support, [&](const Support& here) {
    if (here.read.sample != sample || here.allele == Support::kUndecided) return false;
    const auto there = std::ranges::lower_bound(b.support, here.fragment, {}, &Support::fragment);
    return there != b.support.end() && there->fragment == here.fragment && there->allele != Support::kUndecided;
  });
}

double log10_phase_odds(const Site& a, const Site& b, const HaplotypeSets& sets, int sample, int chosen) {
  // +1 if a set has the chosen alleles at the site in the same order, -1 if swapped, and 0 if it has others.
  const auto orientation = [&](const Site& site, int set) {
    const auto allele = [&](int of_set, int copy) { return site.allele_of[sets.members(of_set)[copy]]; };
    if (allele(set, 0) == allele(chosen, 0) && allele(set, 1) == allele(chosen, 1)) return 1;
    return allele(set, 0) == allele(chosen, 1) && allele(set, 1) == allele(chosen, 0) ? -1 : 0;
  };
  Log10Sum same;
  Log10Sum switched;
  for (int set = 0; set < sets.count(); ++set) {
    const int agreement = orientation(a, set) * orientation(b, set);
    if (agreement != 0) (agreement > 0 ? same : switched).add(sets.log10_posterior(sample, set));
  }
  return same.value() - switched.value();
}

/// Writes the genotypes of one phase set, the first of them ascending.
void write_phase_set(std::span<const int> indices, std::span<const CalledSite> sites, std::span<const int> haplotypes,
                     int sample, std::span<Variant> records) {
  if (indices.size() < 2) return;
  const auto descends = [&](int index) {
    return sites[index].site->allele_of[haplotypes[0]] > sites[index].site->allele_of[haplotypes[1]];
  };
  for (const int index : indices) {
    SampleCall& call = records[index].samples[sample];
    if (descends(index) != descends(indices[0])) std::swap(call.genotype[0], call.genotype[1]);
    call.phase_set = records[indices[0]].pos;
  }
}

}  // namespace

void phase_sample(std::span<const CalledSite> sites, const HaplotypeSets& sets, int sample, int chosen,
                  std::span<Variant> records) {
  if (sets.ploidy() != 2 || sites.size() < 2) return;
  std::vector<int> linked;
  for (int index = 0; index < size_of(sites); ++index) {
    const std::vector<int>& genotype = records[index].samples[sample].genotype;
    if (genotype.empty() || genotype[0] == genotype[1]) continue;
    if (!linked.empty()) {
      const CalledSite& previous = sites[linked.back()];
      if (!share_a_fragment(previous, sites[index], sample) ||
          log10_phase_odds(*previous.site, *sites[index].site, sets, sample, chosen) < kMinLog10PhaseOdds) {
        write_phase_set(linked, sites, sets.members(chosen), sample, records);
        linked.clear();
      }
    }
    linked.push_back(index);
  }
  write_phase_set(linked, sites, sets.members(chosen), sample, records);
}

}  // namespace plait
