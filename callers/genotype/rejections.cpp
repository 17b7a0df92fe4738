#include "callers/genotype/rejections.hpp"

#include <algorithm>

#include "callers/fragments/preferences.hpp"

namespace plait::genotype {
namespace {

/// A fragment supports an allele confidently if it fits it this many times better than every called allele.
constexpr double kConfidentRatio = 100;
constexpr int kMinConfidentFragments = 3;
constexpr int kMaxDepthPerConfidentFragment = 10;
constexpr double kLog10Even = -0.3;  ///< a probability of one half

/// A collapsed paralog accounts for the whole window. If no artefact has the allele, it simply has too few reads.
VcfFilter cause_of(const WindowGenotypes& genotyped, const Site& site, int allele) {
  const auto artefact = std::ranges::find_if(genotyped.artefacts, [&](const Artefact& one) {
    return one.cause == VcfFilter::kCollapsedCopy || site.allele_of[one.artefact_haplotype] == allele;
  });
  return artefact == genotyped.artefacts.end() ? VcfFilter::kLowFraction : artefact->cause;
}

}  // namespace

int RejectionSearch::find_discordant(const WindowGenotypes& genotyped) {
  const Fragments& fragments = genotyped.fragments;
  u64 called = 0;
  for (const int member : genotyped.members()) called |= bit(member);
  if (count_bits(called) == fragments.haplotypes()) return 0;
  on_called_.assign(1, fragments.count(), 0);
  fragments::find_best(fragments.likelihoods(), called, on_called_[0]);
  set_.resize(fragments::set_words(fragments.count()));
  fragments::find_favouring(fragments.bests(), on_called_[0], on_called_.rows(), kConfidentRatio, set_);
  return fragments::count_fragments(set_);
}

void RejectionSearch::describe_discordant(const Fragments& fragments) {
  fragments::each_fragment(set_, [&](int fragment) {
    const double best = fragments.bests()[fragment];
    Discordant masks{};
    for (int h = fragments.haplotypes() - 1; h >= 0; --h) {
      const double likelihood = fragments.likelihood(fragment, h);
      masks.fittest = (2 * masks.fittest) + u64{likelihood >= best};
      masks.rivals = (2 * masks.rivals) + u64{kConfidentRatio * likelihood >= best};
    }
    discordant_.push_back(masks);
  });
}

// A fragment that fits several alleles equally well counts for the first.
std::array<int, kMaxHaplotypes> RejectionSearch::count_confident(const Site& site, u64 called) const {
  std::array<int, kMaxHaplotypes> counts{};
  for (const auto [fittest, rivals] : discordant_) {
    u8 allele = site.allele_of[lowest_bit(fittest)];
    for (u64 left = fittest & (fittest - 1); left != 0; left &= left - 1)
      allele = std::min(allele, site.allele_of[lowest_bit(left)]);
    counts[allele] += (rivals & called) == 0 ? 1 : 0;
  }
  return counts;
}

void RejectionSearch::find(WindowGenotypes& genotyped) {
  genotyped.rejected.clear();
  if (genotyped.members().empty()) return;
  const int plain_genotype = genotyped.plain.likeliest();
  discordant_.clear();
  if (find_discordant(genotyped) > 0) describe_discordant(genotyped.fragments);
  if (plain_genotype == genotyped.chosen && size_of(discordant_) < kMinConfidentFragments) return;
  for (int index = 0; index < size_of(genotyped.sites); ++index) {
    const Site& site = genotyped.sites[index];
    const u64 called = site.alleles_on(genotyped.members());
    if (count_bits(called | 1) == site.allele_count) continue;
    const u64 called_without_artefacts = site.alleles_on(genotyped.genotypes.members(plain_genotype));
    const auto confident = count_confident(site, site.haplotypes_with(called, genotyped.fragments.haplotypes()));
    const std::size_t first = genotyped.rejected.size();
    for (int allele = 1; allele < site.allele_count; ++allele) {
      if (!site.is_alternate(allele) || has_bit(called, allele)) continue;
      const bool is_called_without_artefacts = has_bit(called_without_artefacts, allele) &&
                                               genotyped.plain_at(index).without(bit(allele)).log10() < kLog10Even;
      if (is_called_without_artefacts ||
          (confident[allele] >= kMinConfidentFragments && confident[allele] * kMaxDepthPerConfidentFragment >=
                                                              genotyped.fragments.count_covering(site.alleles[allele])))
        genotyped.rejected.push_back({index, allele, cause_of(genotyped, site, allele)});
    }
    std::ranges::sort(std::span(genotyped.rejected).subspan(first), {},
                      [&](const RejectedAllele& one) { return std::pair(-confident[one.allele], one.allele); });
  }
}

}  // namespace plait::genotype
