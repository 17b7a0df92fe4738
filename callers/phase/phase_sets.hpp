#pragma once
// Joins the cells' phase into the phase sets of a segment, and writes them into its records.

#include <optional>

#include "callers/phase/het_groups.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::phase {

/// A set is named after its first record, whose alleles ascend.
struct SetName {
  int pos = 0;
  std::string id;
};

/// Which set a group is in, and whether its first haplotype is the set's second.
struct InSet {
  int set = -1;  ///< negative for none
  bool flipped = false;
};

/// A fragment's evidence for one haplotype of a set.
struct ReadSide {
  u32 name;
  int pos;    ///< of the group that gave it
  int set;    ///< the position of its name
  int phred;  ///< the odds for the first haplotype
};

/// One sample's sets in one segment.
struct SegmentPhase {
  struct Set {
    SetName name;
    /// If there is one, the set goes on from the group that starts there. That lies in a cell which the segment does
    /// not have, so the name and the order of the haplotypes are provisional.
    std::optional<int> earlier;
  };

  int contig = 0;
  std::vector<Set> sets;
  std::vector<std::pair<int, InSet>> groups;  ///< by the position where they start; later cells may go on from these
  std::vector<ReadSide> read_sides;           ///< only for --haplotag

  [[nodiscard]] InSet set_of(int group_pos) const;
};

/// The records' groups, and where they are phased.
class SegmentPhaser {
 public:
  /// `scaffold` has the groups of the whole context. `called` are those of the records: either the same object, or what
  /// the genotyper found with the reads' tags. Both must outlive it. `cells` are sorted and disjoint runs of whole
  /// cells.
  SegmentPhaser(const HetGroups& scaffold, const HetGroups& called, PhaseRules rules, std::span<const Range> cells);

  /// Takes one sample's records.
  void apply(std::span<Variant> records) const;
  /// With `with_reads`, it has the evidence of the groups that start where the segment is wanted.
  SegmentPhase take(const Segment& segment, bool with_reads);

 private:
  class CellWork;

  const HetGroups* scaffold_;
  const HetGroups* called_;
  SegmentPhase phase_;
  std::vector<InSet> of_scaffold_;
  std::vector<InSet> of_called_;  ///< none for a group that is alone
};

}  // namespace plait::phase
