#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/region_set.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/io/vcf/reader.hpp"

namespace plait::recall {

/// A contig's rank in the file's order, and a 0-based position.
using Place = std::pair<int, int>;

/// The result of scanning the VCF or gVCF in which some regions are to be patched.
struct OldFile {
  /// The first record that starts in a BGZF block, with its virtual offset.
  struct SeekPoint {
    Place place;
    u64 offset = 0;
  };

  /// The regions, widened over the reference blocks, deletions and phase sets that cross their edges.
  RegionSet regions{{}};
  /// The order of the contigs. A region's contig without records goes where the header, or else the reads, have it.
  std::map<std::string, int, std::less<>> ranks;
  std::vector<SeekPoint> seek_points;  ///< none unless the file is bgzipped text
  bool is_gvcf = false;
  bool has_blocks = false;
  std::string non_ref_symbol;  ///< <NON_REF> or <*>, as in its reference blocks; empty if it has neither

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
