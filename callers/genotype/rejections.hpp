#pragma once
// Finds well-supported alleles that were not called, so that none is dropped silently (docs/model.md). An allele is
// well supported if it would be called without the artefacts, or if at least three fragments, and a tenth of the depth,
// support it confidently.

#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

template <LaneGroup Lanes>
class RejectionSearch {
 public:
  /// The genotype must be chosen, and its ploidy not 0.
  PLAIT_HD RejectionSearch(Lanes lanes, WindowGenotypes& genotyped) : lanes_(lanes), out_(&genotyped) {}

  PLAIT_HD void run(Workspace& memory) {
    int alleles = 0;
    for (const Site& site : out_->sites) alleles += site.allele_count - 1;
    out_->rejected = WorkList<RejectedAllele>(memory, alleles);
    Workspace scratch = memory;
    find_discordant(scratch);
    if (out_->plain.likeliest() == out_->chosen && size_of(discordant_) < kMinConfidentFragments) return;
    for (int index = 0; index < out_->sites.size(); ++index) {
      const Site& site = out_->sites[index];
      const u64 called = site.alleles_on(out_->members());
      for (int allele = 1; allele < site.allele_count; ++allele) {
        if (site.is_alternate(allele) && !has_bit(called, allele)) try_allele(index, allele, called);
      }
    }
  }

 private:
  /// A fragment supports an allele confidently if it fits it this many times better than every called allele.
  static constexpr double kConfidentRatio = 100;
  static constexpr int kMinConfidentFragments = 3;

  /// For a fragment that fits a haplotype so much better than the called ones: masks of haplotypes.
  struct Discordant {
    u32 fittest;
    u32 rivals;  ///< those that the fittest do not beat by kConfidentRatio
  };

  PLAIT_HD void find_discordant(Workspace& memory) {
    const Fragments& fragments = out_->fragments;
    const u64 called = out_->genotypes.member_mask(out_->chosen);
    if (count_bits(called) == fragments.haplotypes()) return;
    const std::span<Discordant> room = memory.take<Discordant>(fragments.count());
    const auto is_discordant = [&](int fragment) {
      return fragments[fragment].best > kConfidentRatio * fragments.best_on(fragment, called);
    };
    discordant_ = room.first(each_where(lanes_, fragments.count(), is_discordant, [&](int rank, int fragment) {
      const double best = fragments[fragment].best;
      Discordant masks{};
      for (int h = fragments.haplotypes() - 1; h >= 0; --h) {
        const double likelihood = fragments.likelihood(fragment, h);
        masks.fittest = (2 * masks.fittest) + u32{likelihood >= best};
        masks.rivals = (2 * masks.rivals) + u32{kConfidentRatio * likelihood >= best};
      }
      room[rank] = masks;
    }));
  }

  /// A fragment that fits several alleles equally well counts for the first.
  [[nodiscard]] PLAIT_HD int count_confident(const Site& site, int allele, u64 called) const {
    const u64 own = site.carriers[allele];
    const u64 earlier = site.haplotypes_with(bit(allele) - 1);
    const u64 of_called = site.haplotypes_with(called);
    return count_where(lanes_, size_of(discordant_), [=, discordant = discordant_](int index) {
      const Discordant masks = discordant[index];
      return (masks.fittest & own) != 0 && ((masks.fittest & earlier) | (masks.rivals & of_called)) == 0;
    });
  }

  /// A collapsed paralog accounts for the whole window. If no artefact has the allele, it simply has too few reads.
  [[nodiscard]] PLAIT_HD VcfFilter cause_of(const Site& site, int allele) const {
    for (const Artefact& artefact : out_->artefacts) {
      if (artefact.cause == VcfFilter::kCollapsedCopy || site.allele_of[artefact.artefact_haplotype] == allele)
        return artefact.cause;
    }
    return VcfFilter::kLowFraction;
  }

  /// `called` is a mask of the site's alleles.
  PLAIT_HD void try_allele(int index, int allele, u64 called) {
    constexpr int kMaxDepthPerConfidentFragment = 10;
    constexpr double kLog10Even = -0.3;  ///< a probability of one half
    const Site& site = out_->sites[index];
    const int confident = count_confident(site, allele, called);
    const bool is_called_without_artefacts =
        (site.carriers[allele] & out_->genotypes.member_mask(out_->plain.likeliest())) != 0 &&
        out_->plain_at(index).without(bit(allele)).log10() < kLog10Even;
    if (!is_called_without_artefacts &&
        (confident < kMinConfidentFragments ||
         confident * kMaxDepthPerConfidentFragment < out_->fragments.count_covering(lanes_, site.alleles[allele])))
      return;
    WorkList<RejectedAllele>& rejected = out_->rejected;
    lanes_.once([&] {
      int place = rejected.size();
      for (; place > 0 && rejected[place - 1].site == index && rejected[place - 1].confident_fragments < confident;
           --place)
        rejected[place] = rejected[place - 1];
      rejected[place] = {index, allele, cause_of(site, allele), confident};
    });
    rejected.resize(rejected.size() + 1);
  }

  Lanes lanes_;
  WindowGenotypes* out_;
  std::span<const Discordant> discordant_;
};

}  // namespace plait::genotype
