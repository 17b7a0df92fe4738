#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/region_set.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::recall {

/// A place in a file whose contigs are numbered in its own order.
using Place = std::pair<int, int>;

/// What one reading of a VCF or gVCF tells, for some regions that are to be patched.
struct OldFile {
  /// A record from which reading can go on.
  struct Landmark {
    Place place;
    u64 offset = 0;
  };

  /// The regions, out to the edges of the blocks, deletions and phase sets that cross theirs.
  RegionSet regions{{}};
  /// The contigs with records, and those of the regions where the header or else the reads would have them.
  std::map<std::string, int, std::less<>> ranks;
  std::vector<Landmark> landmarks;  ///< none unless the file is bgzipped text
  bool is_gvcf = false;
  bool has_blocks = false;
  std::string non_ref_symbol;  ///< the symbol that its reference records have, if any

  [[nodiscard]] std::vector<Interval> regions_in_file_order(std::span<const Contig> contigs) const {
    std::vector<Interval> sorted = regions.intervals();
    std::ranges::stable_sort(sorted, {}, [&](const Interval& region) { return ranks.at(contigs[region.contig].name); });
    return sorted;
  }
};

/// Throws if the file is not sorted, or if its header or records are not of the reference. `contigs` are the reads'.
OldFile read_old_file(const std::string& path, const RegionSet& regions, std::span<const Contig> contigs,
                      const fasta::Reference& reference);

}  // namespace plait::recall
