#include "callers/genotype/allele_support.hpp"

#include <array>

#include "callers/fragments/preferences.hpp"

namespace plait::genotype {
namespace {

/// Finds the listed allele that a fragment fits kDecisiveRatio times better than the others. An allele's likelihood is
/// that of its best haplotype.
class AlleleChooser {
 public:
  AlleleChooser(const fragments::Fragments& fragments, const Site& site, std::span<const int> alleles)
      : fragments_(&fragments), count_(size_of(alleles)) {
    std::array<int, kMaxHaplotypes> index_of;
    index_of.fill(AlleleSupport::kUndecided);
    for (int index = 0; index < count_; ++index) {
      index_of[alleles[index]] = index;
      having_[index] = site.haplotypes_with(bit(alleles[index]), fragments.haplotypes());
      listed_ |= having_[index];
    }
    for (int h = 0; h < fragments.haplotypes(); ++h) index_by_haplotype_[h] = index_of[site.allele_of[h]];
  }

  /// If the fragment's fittest haplotype has a listed allele, masks alone give the answer.
  [[nodiscard]] int choose(int fragment) const {
    const int index = index_by_haplotype_[fragments_->fittest(fragment)];
    if (index == AlleleSupport::kUndecided) return compare_likelihoods(fragment);
    // Setting all bits gives kUndecided without a branch.
    static_assert(AlleleSupport::kUndecided == -1);
    return index | -static_cast<int>((fragments_->rivals(fragment) & listed_ & ~having_[index]) != 0);
  }

 private:
  [[nodiscard]] int compare_likelihoods(int fragment) const {
    int winner = 0;
    double first = 0;
    double second = 0;
    for (int index = 0; index < count_; ++index) {
      double likelihood = 0;
      for (u64 left = having_[index]; left != 0; left &= left - 1)
        likelihood = std::max(likelihood, fragments_->likelihood(fragment, lowest_bit(left)));
      winner = likelihood > first ? index : winner;
      second = std::max(second, std::min(first, likelihood));
      first = std::max(first, likelihood);
    }
    return first > fragments::kDecisiveRatio * second ? winner : AlleleSupport::kUndecided;
  }

  const fragments::Fragments* fragments_;
  int count_;
  u64 listed_ = 0;                          ///< the haplotypes that have a listed allele
  std::array<u64, kMaxHaplotypes> having_;  ///< those of each
  std::array<int, kMaxHaplotypes> index_by_haplotype_;
};

}  // namespace

void find_support(const ScoredWindow& window, const fragments::Fragments& fragments, const Site& site,
                  std::span<const int> alleles, std::vector<AlleleSupport>& support) {
  // GATK requires 1e-8, after dividing the likelihood by the haplotype's length of about 300.
  constexpr double kMinReadLikelihood = 3e-6;
  u64 events = 0;
  for (const int allele : alleles) events |= site.is_alternate(allele) ? site.alleles[allele] : 0;
  if (events == 0) events = site.events | site.spanning;
  const AlleleChooser chooser(fragments, site, alleles);
  const std::span<const ReadSummary> reads = window.reads;
  const std::span<const ReadAtEvent> at_events = window.at_events;
  const std::size_t stride = window.events.size();
  support.resize(fragments.count_covering(events));
  auto next = support.begin();
  for (int first = 0; first < fragments.count(); first += fragments::kSetWordBits) {
    // A mask of the next fragments that cover the site spares a branch for each.
    u64 covering = 0;
    for (int fragment = std::min(fragments.count(), first + fragments::kSetWordBits) - 1; fragment >= first; --fragment)
      covering = (2 * covering) + u64{(fragments.covered(fragment) & events) != 0};
    for (; covering != 0; covering &= covering - 1) {
      const int fragment = first + lowest_bit(covering);
      const int read = fragments.read_at(fragment, events);
      const int allele = chooser.choose(fragment);
      const ReadAtEvent at_event = at_events[(read * stride) + lowest_bit(fragments.covered_by_read(read) & events)];
      const bool fits = fragments.best_of_read(read) >= kMinReadLikelihood;
      AlleleSupport& one = *next++;
      one.fragment = fragment;
      one.allele = allele;
      one.read = reads[read];
      one.at_event = at_event;
      one.fits = fits;
    }
  }
}

void support_extra_alleles(const fragments::Fragments& fragments, const Site& site, std::span<const int> alleles,
                           int first_extra, std::span<AlleleSupport> support) {
  const AlleleChooser chooser(fragments, site, alleles);
  for (AlleleSupport& one : support) {
    if (one.allele != AlleleSupport::kUndecided) continue;
    if (const int allele = chooser.choose(one.fragment); allele >= first_extra) one.allele = allele;
  }
}

}  // namespace plait::genotype
