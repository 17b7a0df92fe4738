#include "callers/genotype/allele_support.hpp"

#include <algorithm>
#include <array>

namespace plait::genotype {
namespace {

int favoured_allele(std::span<const double> likelihoods, const Site& site, std::span<const int> alleles) {
  std::array<double, kMaxHaplotypes> buffer;
  const std::span<const double> best = best_by_allele(likelihoods, site, buffer);
  int winner = 0;
  double first = 0;
  double second = 0;
  for (int index = 0; index < size_of(alleles); ++index) {
    const double likelihood = best[alleles[index]];
    winner = likelihood > first ? index : winner;
    second = std::max(second, std::min(first, likelihood));
    first = std::max(first, likelihood);
  }
  return first > kDecisiveRatio * second ? winner : AlleleSupport::kUndecided;
}

/// Gives the result of `favoured_allele`, but from masks alone if the fragment's fittest haplotype has a listed allele.
class AlleleChooser {
 public:
  AlleleChooser(const Fragments& fragments, const Site& site, std::span<const int> alleles)
      : fragments_(&fragments), site_(&site), alleles_(alleles) {
    for (int index = 0; index < size_of(alleles); ++index) {
      const u64 having = site.haplotypes_with(bit(alleles[index]), fragments.haplotypes());
      listed_ |= having;
      by_allele_[alleles[index]] = {having, index};
    }
  }

  [[nodiscard]] int choose(int fragment) const {
    const int fittest = fragments_->fittest(fragment);
    if (!has_bit(listed_, fittest)) return favoured_allele(fragments_->likelihoods(fragment), *site_, alleles_);
    const auto [having, index] = by_allele_[site_->allele_of[fittest]];
    return (fragments_->rivals(fragment) & listed_ & ~having) == 0 ? index : AlleleSupport::kUndecided;
  }

 private:
  struct Listed {
    u64 haplotypes;
    int index;
  };

  const Fragments* fragments_;
  const Site* site_;
  std::span<const int> alleles_;
  u64 listed_ = 0;  ///< the haplotypes that have a listed allele
  std::array<Listed, kMaxHaplotypes> by_allele_{};
};

}  // namespace

void find_support(const ScoredWindow& window, const Fragments& fragments, const Site& site,
                  std::span<const int> alleles, std::vector<AlleleSupport>& support) {
  u64 events = 0;
  for (const int allele : alleles) events |= site.is_alternate(allele) ? site.alleles[allele] : 0;
  if (events == 0) events = site.events | site.spanning;
  const AlleleChooser chooser(fragments, site, alleles);
  support.resize(fragments.count());
  std::size_t found = 0;
  for (int fragment = 0; fragment < fragments.count(); ++fragment) {
    if (!find_read_at(window, fragments, fragment, events, support[found])) continue;
    support[found].fragment = fragment;
    support[found++].allele = chooser.choose(fragment);
  }
  support.resize(found);
}

void support_extra_alleles(const Fragments& fragments, const Site& site, std::span<const int> alleles, int first_extra,
                           std::span<AlleleSupport> support) {
  for (AlleleSupport& one : support) {
    if (one.allele != AlleleSupport::kUndecided) continue;
    const int allele = favoured_allele(fragments.likelihoods(one.fragment), site, alleles);
    if (allele >= first_extra) one.allele = allele;
  }
}

}  // namespace plait::genotype
