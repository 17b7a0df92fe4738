#pragma once
// What phasing across windows starts from (docs/model.md, "Phase").

#include <string>
#include <vector>

#include "plait/detail/types/read.hpp"
#include "plait/detail/types/tile.hpp"

namespace plait::phase {

/// A fragment's evidence at one group.
struct Link {
  u32 name;   ///< as in ReadSummary
  int phred;  ///< the odds that it is from the window's first haplotype, and not from its second
};
inline constexpr int kLeastLink = 3;
inline constexpr int kMostLink = 40;

/// One heterozygous record, or several that their window has phased.
struct HetGroup {
  int place;        ///< where its window's owned range starts
  Range anchors;    ///< from the position of its first record to just after that of its last
  std::string id;   ///< its first record, as POS_REF_ALT
  int side;         ///< as in SampleCall, for all its records
  Extent links;     ///< by ascending name
  int quality = 0;  ///< the highest GQ of its records
};

/// One sample's, in one segment and in order.
struct HetGroups {
  std::vector<HetGroup> groups;
  std::vector<Link> links;

  [[nodiscard]] std::span<const Link> links_of(int group) const { return groups[group].links.of(links); }

  /// The indices of the groups whose places are in `places`.
  [[nodiscard]] Range within(Range places) const {
    const auto first_from = [&](int place) {
      return static_cast<int>(std::ranges::lower_bound(groups, place, {}, &HetGroup::place) - groups.begin());
    };
    return {first_from(places.begin), first_from(places.end)};
  }

  void clear() {
    groups.clear();
    links.clear();
  }
};

/// Phase is found for one cell of the contig's grid at a time, from the groups within `reach` of it. So it does not
/// depend on where a tile starts.
struct PhaseRules {
  /// No set of short reads crosses a multiple of this, which bounds the search for its first record.
  static constexpr int kLongestShortSet = 200'000;

  int cell = 2000;
  int reach = 2000;
  bool has_long_reads = false;
  /// A group under this GQ is phased but links nothing, since a false one would join two sets at random. Nanopore has
  /// no such limit: most of its true indels in homopolymers have a low GQ.
  int least_linking_quality = 0;

  /// For a sample with libraries of these platforms.
  static PhaseRules of(std::span<const Platform> platforms) {
    if (std::ranges::count(platforms, Platform::kNanopore) > 0) return {kTileGrid, 100'000, true};
    return std::ranges::count(platforms, Platform::kHifi) > 0 ? PhaseRules{kTileGrid, 30'000, true, 10} : PhaseRules();
  }

  /// The whole cells with the places of all windows that `wanted` needs.
  [[nodiscard]] Range cells_for(Range wanted) const {
    /// More than a window owns, and than a deletion from an earlier one covers.
    constexpr int kLead = 1000;
    return {std::max(0, wanted.begin - kLead) / cell * cell, (((wanted.end - 1) / cell) + 1) * cell};
  }

  /// The places of the groups that the phase in one cell depends on.
  [[nodiscard]] Range context_of(Range one_cell) const {
    const int first = one_cell.begin / kLongestShortSet * kLongestShortSet;
    return has_long_reads ? one_cell.padded(reach) : one_cell.padded(reach).within({first, first + kLongestShortSet});
  }
};

}  // namespace plait::phase
