#include "callers/genotype/rejections.hpp"

#include <algorithm>

namespace plait::genotype {
namespace {

/// A fragment leaves no doubt if it fits an allele this much better than all that were called.
constexpr double kSureRatio = 100;
constexpr int kLeastSureFragments = 3;
constexpr int kMostDepthPerSureFragment = 10;
constexpr double kLog10Even = -0.3;

/// The fragments that fit some haplotype far better than the sample's own. Only they can be sure of another allele.
void find_discordant_fragments(const WindowGenotypes& genotyped, int sample, std::vector<int>& discordant) {
  discordant.clear();
  const Range own = genotyped.fragments.of_sample(sample);
  const std::span<const int> members = genotyped.members(sample);
  for (int fragment = own.begin; fragment < own.end; ++fragment) {
    const std::span<const double> likelihoods = genotyped.fragments.likelihoods(fragment);
    double most = 0;
    for (const int member : members) most = std::max(most, likelihoods[member]);
    if (genotyped.fragments.best_of(fragment) > kSureRatio * most) discordant.push_back(fragment);
  }
}

u64 alleles_of(const Site& site, std::span<const int> haplotypes) {
  u64 alleles = 0;
  for (const int haplotype : haplotypes) alleles |= bit(site.allele_of[haplotype]);
  return alleles;
}

std::array<int, kMaxHaplotypes> count_sure_fragments(const Fragments& fragments, const Site& site, u64 called,
                                                     std::span<const int> discordant) {
  std::array<int, kMaxHaplotypes> counts{};
  std::array<double, kMaxHaplotypes> room;
  for (const int fragment : discordant) {
    const std::span<const double> best = best_by_allele(fragments.likelihoods(fragment), site, room);
    double most = 0;
    for (u64 left = called; left != 0; left &= left - 1) most = std::max(most, best[lowest_bit(left)]);
    const auto winner = std::ranges::max_element(best);
    if (*winner > kSureRatio * most) ++counts[winner - best.begin()];
  }
  return counts;
}

int depth_at(const ScoredWindow& window, const Fragments& fragments, int sample, u64 events) {
  int depth = 0;
  AlleleSupport seen;
  for (int fragment = fragments.of_sample(sample).begin; fragment < fragments.of_sample(sample).end; ++fragment)
    depth += find_read_at(window, fragments, fragment, events, seen) ? 1 : 0;
  return depth;
}

/// A collapsed copy accounts for all of a window. Without an artefact, the allele has too few reads for a chromosome.
VcfFilter cause_of(const WindowGenotypes& genotyped, int sample, const Site& site, int allele) {
  const auto artefact = std::ranges::find_if(genotyped.artefacts, [&](const Artefact& one) {
    return one.sample == sample &&
           (one.cause == VcfFilter::kCollapsedCopy || site.allele_of[one.artefact_haplotype] == allele);
  });
  return artefact == genotyped.artefacts.end() ? VcfFilter::kLowFraction : artefact->cause;
}

}  // namespace

void find_rejected_alleles(const ScoredWindow& window, WindowGenotypes& genotyped) {
  genotyped.rejected.clear();
  std::vector<int> discordant;
  for (int sample = 0; sample < size_of(genotyped.samples); ++sample) {
    if (genotyped.members(sample).empty()) continue;
    const GenotypePosteriors& plain = genotyped.samples[sample].plain.haplotypes;
    const int plain_genotype = plain.likeliest();
    find_discordant_fragments(genotyped, sample, discordant);
    if (plain_genotype == genotyped.samples[sample].chosen && size_of(discordant) < kLeastSureFragments) continue;
    for (int index = 0; index < size_of(genotyped.sites); ++index) {
      const Site& site = genotyped.sites[index];
      const u64 called = alleles_of(site, genotyped.members(sample));
      const u64 plainly_called = alleles_of(site, plain.genotypes().members(plain_genotype));
      const auto sure = count_sure_fragments(genotyped.fragments, site, called, discordant);
      const std::size_t first = genotyped.rejected.size();
      for (int allele = 1; allele < site.allele_count; ++allele) {
        if (!site.is_alternate(allele) || has_bit(called, allele)) continue;
        const bool is_plain = has_bit(plainly_called, allele) &&
                              genotyped.samples[sample].plain.sites[index].log10_without(allele) < kLog10Even;
        if (is_plain || (sure[allele] >= kLeastSureFragments &&
                         sure[allele] * kMostDepthPerSureFragment >=
                             depth_at(window, genotyped.fragments, sample, site.alleles[allele])))
          genotyped.rejected.push_back({index, sample, allele, cause_of(genotyped, sample, site, allele)});
      }
      std::ranges::stable_sort(std::span(genotyped.rejected).subspan(first), std::greater(),
                               [&](const RejectedAllele& one) { return sure[one.allele]; });
    }
  }
}

}  // namespace plait::genotype
