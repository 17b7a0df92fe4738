#pragma once
// Counts the fragments of each read group at a cell's SNPs, for the checks of a sample's purity and identity.

#include <map>
#include <vector>

#include "callers/reads/read_set.hpp"

namespace plait::learn {

struct AlleleReads {
  int ref = 0;
  int alt = 0;

  [[nodiscard]] int depth() const { return ref + alt; }
  friend AlleleReads operator+(AlleleReads a, AlleleReads b) { return {a.ref + b.ref, a.alt + b.alt}; }
  friend AlleleReads operator-(AlleleReads a, AlleleReads b) { return {a.ref - b.ref, a.alt - b.alt}; }
  auto operator<=>(const AlleleReads&) const = default;
};

/// A position where two fragments or more show one other base, away from indels and soft clips.
struct SnpSite {
  int pos = 0;
  u8 ref = 0;
  u8 alt = 0;
  AlleleReads all;
  std::map<int, AlleleReads> by_group;  ///< empty if the reads' groups were not given
};

/// Sequencing errors by the true and the wrong base, and the bases that they are among.
struct ErrorCounts {
  std::array<std::array<i64, 4>, 4> errors{};
  std::array<i64, 4> bases{};
};

struct AlleleCensus {
  std::vector<SnpSite> sites;
  ErrorCounts counts;
};

/// Calls `visit(segment, positions)` for each aligned segment, with the positions in `cell` that are at least `margin`
/// bases from its ends.
template <class Visit>
void each_inner_stretch(const Read& read, Range cell, int margin, Visit visit) {
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& segment) {
    const Range inner =
        segment.offsets().within(read.kept).padded(-margin).shifted(segment.pos - segment.offset).within(cell);
    if (segment.kind == reads::CigarKind::kAligned && !inner.empty()) visit(segment, inner);
  });
}

/// `indices` are one sample's reads, without PCR duplicates. `groups` has each read's group, or is empty.
AlleleCensus count_alleles(const reads::ReadSet& reads, std::span<const u32> indices, std::span<const int> groups,
                           RefView ref, Range cell);

}  // namespace plait::learn
