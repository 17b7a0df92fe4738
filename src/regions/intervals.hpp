#pragma once

#include <span>
#include <string>
#include <vector>

#include "src/regions/contig.hpp"

namespace plait {

/// The union of regions and interval files, sorted and merged; every contig whole if there are no `arguments`.
/// A region is `chr1`, `chr1:100`, `chr1:100+` or `chr1:1,000-2,000`. A file is BED, Picard's interval_list, VCF, or
/// one region a line (.list, .intervals), and may be gzipped.
std::vector<Interval> parse_intervals(std::span<const std::string> arguments, std::span<const Contig> contigs);

}  // namespace plait
