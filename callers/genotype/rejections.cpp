#include "callers/genotype/rejections.hpp"

#include <algorithm>

namespace plait::genotype {
namespace {

/// A fragment supports an allele confidently if it fits it this many times better than every called allele.
constexpr double kConfidentRatio = 100;
constexpr int kMinConfidentFragments = 3;
constexpr int kMaxDepthPerConfidentFragment = 10;
constexpr double kLog10Even = -0.3;  ///< a probability of one half

struct Discordant {
  int fragment;
  u64 rivals;  ///< the haplotypes that fit it within kConfidentRatio of the best
};

/// Finds the fragments that fit some haplotype far better than the called ones. Only these can be confident.
void find_discordant_fragments(const WindowGenotypes& genotyped, std::vector<Discordant>& discordant) {
  discordant.clear();
  const std::span<const int> members = genotyped.members();
  for (int fragment = 0; fragment < genotyped.fragments.count(); ++fragment) {
    const std::span<const double> likelihoods = genotyped.fragments.likelihoods(fragment);
    const double best = genotyped.fragments.best_of(fragment);
    if (best > kConfidentRatio * best_among(likelihoods, members))
      discordant.push_back({fragment, rivals_among(likelihoods, best, kConfidentRatio)});
  }
}

std::array<int, kMaxHaplotypes> count_confident_fragments(const Fragments& fragments, const Site& site, u64 called,
                                                          std::span<const Discordant> discordant) {
  std::array<int, kMaxHaplotypes> counts{};
  std::array<double, kMaxHaplotypes> buffer;
  const u64 with_called = site.haplotypes_with(called, fragments.haplotypes());
  for (const auto [fragment, rivals] : discordant) {
    if ((rivals & with_called) != 0) continue;
    const std::span<const double> best = best_by_allele(fragments.likelihoods(fragment), site, buffer);
    ++counts[std::ranges::max_element(best) - best.begin()];
  }
  return counts;
}

/// A collapsed paralog accounts for the whole window. If no artefact has the allele, it simply has too few reads.
VcfFilter cause_of(const WindowGenotypes& genotyped, const Site& site, int allele) {
  const auto artefact = std::ranges::find_if(genotyped.artefacts, [&](const Artefact& one) {
    return one.cause == VcfFilter::kCollapsedCopy || site.allele_of[one.artefact_haplotype] == allele;
  });
  return artefact == genotyped.artefacts.end() ? VcfFilter::kLowFraction : artefact->cause;
}

}  // namespace

void find_rejected_alleles(WindowGenotypes& genotyped) {
  genotyped.rejected.clear();
  std::vector<Discordant> discordant;
  if (genotyped.members().empty()) return;
  const GenotypePosteriors& plain = genotyped.plain.haplotypes;
  const int plain_genotype = plain.likeliest();
  find_discordant_fragments(genotyped, discordant);
  if (plain_genotype == genotyped.chosen && size_of(discordant) < kMinConfidentFragments) return;
  for (int index = 0; index < size_of(genotyped.sites); ++index) {
    const Site& site = genotyped.sites[index];
    const u64 called = site.alleles_on(genotyped.members());
    const u64 called_without_artefacts = site.alleles_on(plain.genotypes().members(plain_genotype));
    const auto confident = count_confident_fragments(genotyped.fragments, site, called, discordant);
    const std::size_t first = genotyped.rejected.size();
    for (int allele = 1; allele < site.allele_count; ++allele) {
      if (!site.is_alternate(allele) || has_bit(called, allele)) continue;
      const bool is_called_without_artefacts =
          has_bit(called_without_artefacts, allele) && genotyped.plain.sites[index].log10_without(allele) < kLog10Even;
      if (is_called_without_artefacts ||
          (confident[allele] >= kMinConfidentFragments && confident[allele] * kMaxDepthPerConfidentFragment >=
                                                              genotyped.fragments.count_covering(site.alleles[allele])))
        genotyped.rejected.push_back({index, allele, cause_of(genotyped, site, allele)});
    }
    std::ranges::stable_sort(std::span(genotyped.rejected).subspan(first), std::greater(),
                             [&](const RejectedAllele& one) { return confident[one.allele]; });
  }
}

}  // namespace plait::genotype
