#pragma once

#include <array>
#include <boost/container/static_vector.hpp>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/window.hpp"

namespace plait::genotype {

/// Some of a site's alleles, or those of a genotype.
class Alleles : public boost::container::static_vector<int, std::max(kMaxHaplotypes, kMaxPloidy)> {
 public:
  using static_vector::static_vector;

  operator std::span<const int>() const { return {data(), size()}; }  // NOLINT(*-explicit-*)
};

/// The events that share one VCF record, and each haplotype's allele there.
struct Site {
  /// An allele is a mask of the site's events. 0 is REF, and this value is a spanning deletion (`*`).
  static constexpr u64 kSpanned = ~u64{0};

  int pos = 0;
  u64 events = 0;
  u64 spanning = 0;  ///< the deletions that start earlier
  int allele_count = 0;
  std::array<u64, kMaxHaplotypes> alleles{};   ///< ascending: the reference first and kSpanned last
  std::array<u8, kMaxHaplotypes> allele_of{};  ///< by haplotype

  [[nodiscard]] bool is_alternate(int allele) const { return alleles[allele] != 0 && alleles[allele] != kSpanned; }
  /// A mask of the alleles that `haplotypes` have.
  [[nodiscard]] u64 alleles_on(std::span<const int> haplotypes) const {
    u64 present = 0;
    for (const int haplotype : haplotypes) present |= bit(allele_of[haplotype]);
    return present;
  }
  /// A mask of the haplotypes that have one of a mask of alleles, among the window's `haplotypes`.
  [[nodiscard]] u64 haplotypes_with(u64 allele_mask, int haplotypes) const {
    u64 having = 0;
    for (int h = 0; h < haplotypes; ++h) having |= has_bit(allele_mask, allele_of[h]) ? bit(h) : 0;
    return having;
  }
};

/// The site of the events whose POS is in `anchors`. Without `with_spanning`, a spanning deletion counts as REF.
Site site_at(const ScoredWindow& window, Range anchors, bool with_spanning);

/// Finds, in order, the single-position sites that the window owns and where some haplotype has an ALT.
void find_sites(const ScoredWindow& window, bool with_spanning, std::vector<Site>& sites);

/// REF and ALT for some of a site's alleles, of which the first is the reference.
std::vector<std::string> allele_strings(const ScoredWindow& window, const Site& site, std::span<const int> alleles);

}  // namespace plait::genotype
