#pragma once
// Force-called sites, which get a record whatever the reads show.

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/event.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

struct ForcedSite {
  int contig = 0;
  Range anchors;  ///< spans the POS of each of `events`; the site's own POS is the first
  std::string id;
  std::vector<std::string> alleles;  ///< REF first
  std::vector<Event> events;         ///< of all ALTs: left-aligned, in contig positions
  bool beyond_limits = false;        ///< an ALT is beyond what plait can call, so the site gets no genotype

  /// Whether the ALT of a record that starts here is one of the site's.
  [[nodiscard]] bool has(std::string_view ref, std::string_view alt) const;
};

/// Those of the sorted `sites` that start in `range`.
inline std::span<const ForcedSite> forced_sites_in(std::span<const ForcedSite> sites, int contig, Range range) {
  const auto place = [](const ForcedSite& site) { return std::pair(site.contig, site.anchors.begin); };
  return {std::ranges::lower_bound(sites, std::pair(contig, range.begin), {}, place),
          std::ranges::lower_bound(sites, std::pair(contig, range.end), {}, place)};
}

/// Reorders a record that ends with <NON_REF> so that the site's ALTs come first. An ALT that the record lacks gets the
/// values of <NON_REF>, which itself stays only if `keep_non_ref`.
void list_forced_alleles(const ForcedSite& site, bool keep_non_ref, Variant& record);

}  // namespace plait::records
