#include "callers/genotype/sites.hpp"

#include <algorithm>

#include "plait/detail/types/variant.hpp"

namespace plait::genotype {

Site site_at(const ScoredWindow& window, Range anchors, bool with_spanning) {
  Site site{.pos = anchors.begin};
  for (int index = 0; index < size_of(window.events); ++index) {
    const Event& event = window.events[index];
    if (anchors.contains(event.anchor())) {
      site.events |= bit(index);
    } else if (with_spanning && Range{event.pos, event.end()}.contains(site.pos)) {
      site.spanning |= bit(index);
    }
  }
  const auto allele_on = [&](u64 haplotype) {
    return (haplotype & site.spanning) != 0 ? Site::kSpanned : haplotype & site.events;
  };
  // Most sites have one event, which needs no sorting.
  if (site.spanning == 0 && count_bits(site.events) == 1 && window.haplotypes[0] == 0) {
    u64 present = 0;
    for (std::size_t h = 0; h < window.haplotypes.size(); ++h) {
      site.allele_of[h] = static_cast<u8>(allele_on(window.haplotypes[h]) != 0);
      present |= window.haplotypes[h];
    }
    site.alleles[1] = allele_on(present);
    site.allele_count = site.alleles[1] == 0 ? 1 : 2;
    return site;
  }
  const auto alleles = std::span(site.alleles).first(window.haplotypes.size());
  std::ranges::transform(window.haplotypes, alleles.begin(), allele_on);
  std::ranges::sort(alleles);
  const auto distinct = alleles.first(std::ranges::unique(alleles).begin() - alleles.begin());
  site.allele_count = size_of(distinct);
  for (int h = 0; h < size_of(window.haplotypes); ++h) {
    site.allele_of[h] = std::ranges::find(distinct, allele_on(window.haplotypes[h])) - distinct.begin();
  }
  return site;
}

void find_sites(const ScoredWindow& window, bool with_spanning, std::vector<Site>& sites) {
  sites.clear();
  for (const Event& event : window.events) {
    const int pos = event.anchor();
    if (!window.owned.contains(pos) || std::ranges::find(sites, pos, &Site::pos) != sites.end()) continue;
    const Site site = site_at(window, {pos, pos + 1}, with_spanning);
    if (site.allele_count > 1 && site.is_alternate(1)) sites.push_back(site);
  }
  if (!std::ranges::is_sorted(sites, {}, &Site::pos)) std::ranges::sort(sites, {}, &Site::pos);
}

std::vector<std::string> allele_strings(const ScoredWindow& window, const Site& site, std::span<const int> alleles) {
  Range range{site.pos, site.pos + 1};
  for (const int allele : alleles) {
    for (u64 left = site.is_alternate(allele) ? site.alleles[allele] : 0; left != 0; left &= left - 1) {
      const Event& event = window.events[lowest_bit(left)];
      // A deletion of a contig's first bases takes the base after it as its anchor.
      range.end = std::max(range.end, event.end() + (event.is_deletion() && event.pos == site.pos ? 1 : 0));
    }
  }
  std::vector<std::string> texts(alleles.size());
  for (auto next = texts.begin(); const int allele : alleles) {
    std::string& text = *next++;
    if (site.alleles[allele] == Site::kSpanned) {
      text = kSpanningDeletion;
    } else {
      // Only the stretch of the events that holds the allele's is searched.
      const u64 events = site.alleles[allele];
      const int first = events == 0 ? 0 : lowest_bit(events);
      apply_events(window.ref, range, window.events.first(std::bit_width(events)).subspan(first), events >> first,
                   [&](u8 base) { text += decode_base(base); });
    }
  }
  return texts;
}

}  // namespace plait::genotype
