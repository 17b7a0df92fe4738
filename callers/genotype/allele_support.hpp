#pragma once

#include "callers/fragments/fragments.hpp"
#include "callers/genotype/sites.hpp"

namespace plait::genotype {

/// In place of an allele's index: the fragment favours none, or does not cover the site.
inline constexpr int kUndecided = -1;
inline constexpr int kElsewhere = -2;

/// Finds the listed allele that a fragment fits kDecisiveRatio times better than the others. An allele's likelihood is
/// that of its best haplotype.
class AlleleChooser {
 public:
  /// The arguments must outlive it.
  PLAIT_HD AlleleChooser(const fragments::Fragments& fragments, const Site& site, const Alleles& alleles)
      : fragments_(&fragments),
        site_(&site),
        alleles_(&alleles),
        listed_(site.haplotypes_with(alleles.mask())),
        events_(site.events_of(alleles.mask())) {
    if (events_ == 0) events_ = site.events | site.spanning;
  }

  /// A fragment covers the site if it covers one of this mask of events.
  [[nodiscard]] PLAIT_HD u64 events() const { return events_; }

  /// An index into the alleles, kUndecided or kElsewhere.
  [[nodiscard]] PLAIT_HD int choose(int fragment) const {
    return ((*fragments_)[fragment].covered & events_) == 0 ? kElsewhere : favoured(fragment);
  }

  /// The same whether the fragment covers the site or not.
  [[nodiscard]] PLAIT_HD int favoured(int fragment) const {
    const fragments::Fragment& own = (*fragments_)[fragment];
    // If its fittest haplotype has a listed allele, masks alone give the answer.
    if (!has_bit(listed_, own.fittest)) return compare_likelihoods(fragment);
    const int allele = site_->allele_of[own.fittest];
    return (own.rivals & listed_ & ~u64{site_->carriers[allele]}) != 0 ? kUndecided : alleles_->index_of(allele);
  }

 private:
  [[nodiscard]] PLAIT_OUTLINED int compare_likelihoods(int fragment) const {
    int winner = 0;
    double first = 0;
    double second = 0;
    for (int index = 0; index < alleles_->size(); ++index) {
      const double likelihood = fragments_->best_on(fragment, site_->carriers[(*alleles_)[index]]);
      winner = likelihood > first ? index : winner;
      second = max_of(second, min_of(first, likelihood));
      first = max_of(first, likelihood);
    }
    return first > fragments::kDecisiveRatio * second ? winner : kUndecided;
  }

  const fragments::Fragments* fragments_;
  const Site* site_;
  const Alleles* alleles_;
  u64 listed_;  ///< the haplotypes that have a listed allele
  u64 events_;
};

}  // namespace plait::genotype
