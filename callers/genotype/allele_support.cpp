#include "callers/genotype/allele_support.hpp"

#include <array>
#include <boost/container/small_vector.hpp>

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
  boost::container::small_vector<int, 256> covering(fragments.count(), boost::container::default_init);
  std::size_t count = 0;
  for (int fragment = 0; fragment < size_of(covering); ++fragment) {
    covering[count] = fragment;
    count += (fragments.covered(fragment) & events) != 0 ? 1 : 0;
  }
  const AlleleChooser chooser(fragments, site, alleles);
  support.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    const int fragment = covering[index];
    const int read = fragments.read_at(fragment, events);
    const int event = lowest_bit(fragments.covered_by_read(read) & events);
    AlleleSupport& one = support[index];
    one.fragment = fragment;
    one.allele = chooser.choose(fragment);
    one.read = window.reads[read];
    one.at_event = window.at_events[(read * window.events.size()) + event];
    one.fits = fragments.best_of_read(read) >= kMinReadLikelihood;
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
