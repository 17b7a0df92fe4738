#pragma once
// In `call` with several samples, each is first called alone as for a gVCF. This keeps their records for a segment,
// adds their reference confidence at the cohort's sites, and genotypes them together.

#include "callers/cohort/cell_genotyper.hpp"
#include "src/engine/segment_writer.hpp"

namespace plait::engine {

/// The whole cells that a tile's records depend on, with the halo before them.
Tile with_whole_cells(const Tile& tile, std::span<const Contig> contigs);

class CohortCells {
 public:
  /// The segment is as it was planned, and `ref` as it was loaded for its whole cells.
  CohortCells(const CallContext& context, const Segment& segment, RefView ref);

  /// Each of these steps takes all samples in order before the next begins.
  void add_records(SegmentRecords records);
  [[nodiscard]] const SegmentRecords& records_of(int sample) const { return samples_[sample]; }
  void find_sites();
  /// The range over which `add_counts` needs them; empty if there is no site.
  [[nodiscard]] Range counted() const { return counted_; }
  /// There are no `counts` if the sample has no reads in the segment.
  void add_counts(int sample, std::span<const RefConfidenceCounts> counts);

  /// The records of the cells, in order.
  std::vector<Variant> genotype(output::WorkCounts& work);
  /// By sample.
  std::vector<phase::SegmentPhase> take_phases();

 private:
  struct CellData {
    cohort::Cell cell;
    std::vector<SampleGvcf> samples;
    std::vector<cohort::CohortSite> sites;
  };

  [[nodiscard]] Variant record_without_calls(const records::ForcedSite& site) const;

  const CallContext* context_;
  int contig_;
  std::vector<CellData> cells_;
  std::vector<SegmentRecords> samples_;
  Range counted_;
};

}  // namespace plait::engine
