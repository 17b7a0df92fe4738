#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/window.hpp"

namespace plait::genotype {

/// The events that share a record, and what each haplotype has of them.
struct Site {
  /// An allele is a set of the site's events: 0 is the reference, and this is a deletion that starts earlier.
  static constexpr u64 kSpanned = ~u64{0};

  int pos = 0;
  u64 events = 0;
  u64 spanning = 0;  ///< the deletions that start earlier
  int allele_count = 0;
  std::array<u64, kMaxHaplotypes> alleles{};   ///< ascending: the reference first and kSpanned last
  std::array<u8, kMaxHaplotypes> allele_of{};  ///< by haplotype

  [[nodiscard]] bool is_alternate(int allele) const { return alleles[allele] != 0 && alleles[allele] != kSpanned; }
};

/// The site of the events whose own records would start in `anchors`. Without `with_spanning`, a deletion over it
/// counts as the reference.
Site site_at(const ScoredWindow& window, Range anchors, bool with_spanning);

/// The sites of one position that the window owns and some haplotype varies at, in order.
void find_sites(const ScoredWindow& window, bool with_spanning, std::vector<Site>& sites);

/// REF and ALT for some of a site's alleles, of which the first is the reference.
std::vector<std::string> allele_strings(const ScoredWindow& window, const Site& site, std::span<const int> alleles);

}  // namespace plait::genotype
