#pragma once

#include <array>
#include <span>
#include <string>

#include "plait/detail/exec/workspace.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::genotype {

/// Some of a site's alleles, in any order.
class Alleles {
 public:
  Alleles() = default;
  /// Those of a mask, ascending.
  PLAIT_HD explicit Alleles(u64 mask) { add_all(mask); }

  /// These two skip an allele that is there already.
  PLAIT_HD void add(int allele) {
    if (!has(allele)) alleles_[count_++] = static_cast<u8>(allele);
    mask_ |= bit(allele);
  }
  PLAIT_HD void add_all(u64 mask) {
    for (; mask != 0; mask &= mask - 1) add(lowest_bit(mask));
  }

  [[nodiscard]] PLAIT_HD int size() const { return count_; }
  [[nodiscard]] PLAIT_HD u64 mask() const { return mask_; }
  [[nodiscard]] PLAIT_HD bool has(int allele) const { return has_bit(mask_, allele); }
  PLAIT_HD int operator[](int index) const { return alleles_[index]; }
  /// It must be there.
  [[nodiscard]] PLAIT_HD int index_of(int allele) const {
    int index = 0;
    while (alleles_[index] != allele) ++index;
    return index;
  }

  [[nodiscard]] PLAIT_HD Alleles first(int count) const {
    Alleles some;
    for (int index = 0; index < count; ++index) some.add(alleles_[index]);
    return some;
  }

 private:
  std::array<u8, kMaxHaplotypes> alleles_{};
  u32 mask_ = 0;
  int count_ = 0;
};

/// The events that share one VCF record, and each haplotype's allele there.
struct Site {
  /// An allele is a mask of the site's events. 0 is REF, and this value is a spanning deletion (`*`).
  static constexpr u64 kSpanned = ~u64{0};

  int pos;
  int allele_count;
  u64 events;
  u64 spanning;                              ///< the deletions that start earlier
  std::array<u64, kMaxHaplotypes> alleles;   ///< ascending: the reference first and kSpanned last
  std::array<u32, kMaxHaplotypes> carriers;  ///< by allele: a mask of the haplotypes that have it
  std::array<u8, kMaxHaplotypes> allele_of;  ///< by haplotype

  [[nodiscard]] PLAIT_HD bool is_alternate(int allele) const {
    return alleles[allele] != 0 && alleles[allele] != kSpanned;
  }
  /// A mask of the alleles that `haplotypes` have.
  [[nodiscard]] PLAIT_HD u64 alleles_on(std::span<const int> haplotypes) const {
    u64 present = 0;
    for (const int haplotype : haplotypes) present |= bit(allele_of[haplotype]);
    return present;
  }
  /// A mask of the haplotypes that have one of a mask of alleles.
  [[nodiscard]] PLAIT_HD u64 haplotypes_with(u64 allele_mask) const {
    u64 having = 0;
    for (; allele_mask != 0; allele_mask &= allele_mask - 1) having |= carriers[lowest_bit(allele_mask)];
    return having;
  }
  /// A mask of the events of a mask of alleles.
  [[nodiscard]] PLAIT_HD u64 events_of(u64 allele_mask) const {
    u64 found = 0;
    for (; allele_mask != 0; allele_mask &= allele_mask - 1)
      found |= is_alternate(lowest_bit(allele_mask)) ? alleles[lowest_bit(allele_mask)] : 0;
    return found;
  }
};

/// The events of the site whose POS is in `anchors`. Without `with_spanning`, a spanning deletion counts as REF.
struct SiteEvents {
  u64 events = 0;
  u64 spanning = 0;

  PLAIT_HD SiteEvents(const ScoredWindow& window, Range anchors, bool with_spanning) {
    for (int index = 0; index < size_of(window.events); ++index) {
      const Event& event = window.events[index];
      if (anchors.contains(event.anchor())) {
        events |= bit(index);
      } else if (with_spanning && Range{event.pos, event.end()}.contains(anchors.begin)) {
        spanning |= bit(index);
      }
    }
  }

  [[nodiscard]] PLAIT_HD u64 allele_on(u64 haplotype) const {
    return (haplotype & spanning) != 0 ? Site::kSpanned : haplotype & events;
  }
};

PLAIT_HD inline void describe_site(const ScoredWindow& window, Range anchors, bool with_spanning, Site& site) {
  const SiteEvents found(window, anchors, with_spanning);
  site.pos = anchors.begin;
  site.events = found.events;
  site.spanning = found.spanning;
  int count = 0;
  // Each round takes the lowest allele of the haplotypes that are left.
  for (u64 left = bit(size_of(window.haplotypes)) - 1; left != 0; ++count) {
    u64 lowest = Site::kSpanned;
    u64 carriers = 0;
    for (u64 rest = left; rest != 0; rest &= rest - 1) {
      const u64 allele = found.allele_on(window.haplotypes[lowest_bit(rest)]);
      carriers = (allele < lowest ? 0 : carriers) | (allele <= lowest ? bit(lowest_bit(rest)) : 0);
      lowest = min_of(lowest, allele);
    }
    site.alleles[count] = lowest;
    site.carriers[count] = static_cast<u32>(carriers);
    left &= ~carriers;
    for (; carriers != 0; carriers &= carriers - 1) site.allele_of[lowest_bit(carriers)] = static_cast<u8>(count);
  }
  site.allele_count = count;
}

/// Finds, in order, the single-position sites that the window owns and where some haplotype has an ALT. The list has
/// room for `spare` more.
template <LaneGroup Lanes>
PLAIT_HD WorkList<Site> find_sites(Lanes lanes, Workspace& memory, const ScoredWindow& window, bool with_spanning,
                                   int spare = 0) {
  const std::span<const Event> events = window.events;
  const u64 leading = mask_where(lanes, size_of(events), [&](int index) {
    const int pos = events[index].anchor();
    if (!window.owned.contains(pos)) return false;
    const SiteEvents found(window, {pos, pos + 1}, with_spanning);
    bool has_alt = false;
    for (const u64 haplotype : window.haplotypes)
      has_alt = has_alt || ((haplotype & found.events) != 0 && (haplotype & found.spanning) == 0);
    return has_alt && lowest_bit(found.events) == index;
  });
  WorkList<Site> sites(memory, count_bits(leading) + spare);
  sites.resize(count_bits(leading));
  lanes.each(size_of(events), [&](int index) {
    if (!has_bit(leading, index)) return;
    const int pos = events[index].anchor();
    int rank = 0;
    for (u64 left = leading; left != 0; left &= left - 1)
      rank += static_cast<int>(events[lowest_bit(left)].anchor() < pos);
    describe_site(window, {pos, pos + 1}, with_spanning, sites[rank]);
  });
  return sites;
}

/// The stretch that is REF in a record with a mask of the site's alleles.
PLAIT_HD inline Range ref_range(const ScoredWindow& window, const Site& site, u64 allele_mask) {
  Range range{site.pos, site.pos + 1};
  for (u64 left = site.events_of(allele_mask); left != 0; left &= left - 1) {
    const Event& event = window.events[lowest_bit(left)];
    // A deletion of a contig's first bases takes the base after it as its anchor.
    range.end = max_of(range.end, event.end() + (event.is_deletion() && event.pos == site.pos ? 1 : 0));
  }
  return range;
}

/// An allele, as a mask of events, in a record whose REF is `range`.
std::string allele_text(const ScoredWindow& window, Range range, u64 allele);

}  // namespace plait::genotype
