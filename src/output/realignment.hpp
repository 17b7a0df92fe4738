#pragma once
// Realigns a window's reads to their best haplotypes, for display. No call depends on it.

#include <string>
#include <vector>

#include "callers/pairhmm/scored_windows.hpp"
#include "callers/reads/read_set.hpp"

namespace plait::output {

/// A haplotype, or the part of a read that a window used, aligned to the reference.
struct AlignedRow {
  static constexpr int kUndecided = -1;

  std::string name;     ///< empty for a haplotype
  int pos = 0;          ///< in the contig
  std::string columns;  ///< M, I or D for each column of the alignment
  std::string bases;
  std::vector<u8> quals;
  int haplotype = kUndecided;  ///< a haplotype's index, or the one that a read's fragment clearly favours
  ReadSummary read;
};

/// The haplotypes in order, then the reads in order. The reads must have kept their names.
std::vector<AlignedRow> realign(const ScoredWindow& window, const pairhmm::WindowDetail& detail,
                                const reads::ReadSet& reads);

}  // namespace plait::output
