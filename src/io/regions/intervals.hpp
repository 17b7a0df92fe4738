#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/contig.hpp"

namespace plait::regions {

/// Receives a row's interval, its name (BED's fourth column), and its file and line for messages.
using RowVisitor = std::function<void(Interval, std::string_view, const std::string&)>;

/// What differs between the commands that take regions.
struct IntervalRules {
  std::string flag = "-L";
  std::string contig_source = "the reads' header";
  /// For files that cover a whole build: rows on unknown contigs are skipped, and an unknown extension means BED.
  bool genome_wide = false;
  int padding = 0;             ///< bases added on both sides of each interval
  RowVisitor visit = nullptr;  ///< if set, it sees each interval before they are merged
};

/// The union of regions and interval files, sorted and merged; every contig whole if there are no `arguments`.
/// A region is `chr1`, `chr1:100`, `chr1:100+` or `chr1:1,000-2,000`. A file is BED, Picard's interval_list, VCF, or
/// one region a line (.list, .intervals), and may be gzipped. GATK's region `unmapped` has no bases.
std::vector<Interval> parse_intervals(std::span<const std::string> arguments, std::span<const Contig> contigs,
                                      const IntervalRules& rules = {});

/// The rows of a BED file, in their order and unmerged. Throws for a contig that is not among `contigs`.
void each_bed_row(const std::string& path, std::span<const Contig> contigs, const RowVisitor& visit);

}  // namespace plait::regions
