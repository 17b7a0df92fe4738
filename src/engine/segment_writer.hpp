#pragma once

#include <list>

#include "callers/gvcf/block_layout.hpp"
#include "src/load/tile_loader.hpp"
#include "src/output/window_files.hpp"
#include "src/output/work_counts.hpp"
#include "src/qc/segment_survey.hpp"
#include "src/threads/cores.hpp"
#include "src/tiles/window_caller.hpp"

namespace plait::engine {

using tiles::CallContext;
using tiles::OutputRules;
using tiles::SegmentRecords;

/// All that packing needs of a segment.
struct FinishedSegment {
  Segment segment;
  int index;  ///< in its tile
  SegmentRecords records;
  gvcf::BlockLayout layout;  ///< the rest is only for a gVCF
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const gvcf::RefBlock> blocks{};
  RefView ref{};
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::vector<gvcf::RefBlock> kept_blocks{};  ///< these two hold those above, if the segment has to wait
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::vector<u8> kept_bases{};
};

/// What --haplotag needs of a segment.
struct PhasedSegment {
  int contig;
  std::vector<phase::SegmentPhase> phases;  ///< by sample
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::vector<Variant> records{};
};

struct TileOutput {
  vcf::PackedVcf vcf;
  vcf::PackedVcf gvcf;
  /// Filled only with `keeps_variants`: the VCF's records or, without a VCF, the gVCF's variant records.
  std::vector<Variant> variants;
  std::vector<output::WindowOutput> windows;
  std::vector<qc::SegmentSurvey> surveys;  ///< with --qc: by segment, and then by sample
  std::vector<PhasedSegment> phased;
  /// Segments whose phase sets are not named yet. A list never copies them.
  std::list<FinishedSegment> waiting;
  output::WorkCounts work;
  u64 bytes = 0;
};

/// Finishes a segment's records, adds its reference blocks, and hands both to the packers. One thread uses it.
class SegmentWriter {
 public:
  /// If `cores` is not null, the thread must hold a core when it calls `write`.
  SegmentWriter(const CallContext& context, load::TileLoader& loader, threads::Cores* cores);

  /// `index` is the segment's index in its tile. `stages` may be null without a gVCF and force-called sites.
  /// A cohort's records come with their filters and force-called sites. If the context `joins_tiles`, the segment
  /// is left in the output's `waiting`.
  void write(const Segment& segment, int index, device::TileStages* stages, SegmentRecords records, TileOutput& output);
  /// Packs and flushes the segments that wait.
  void pack_waiting(TileOutput& output);
  /// Moves what was written since the last call to `output`. The stages that wrote a gVCF must still be there.
  void flush(TileOutput& output);
  /// Forgets it instead, after an error.
  void discard();

 private:
  void finish(const Segment& segment, int index, device::TileStages* stages, SegmentRecords& records);
  void find_blocks(device::TileStages& stages, bool each_base, FinishedSegment& finished);
  void pack(FinishedSegment& finished, TileOutput& output);
  void pack_gvcf(const FinishedSegment& finished, const output::VcfStyle& style);
  /// A vcf::BlockCompressor. Compressing a gVCF would take the host as long as genotyping does.
  void compress_on(device::TileStages& stages, std::string_view text, std::string& bytes) const;
  [[nodiscard]] bool has_reads(int index) const { return loader_->segments()[index].reads.count > 0; }

  const CallContext* context_;
  load::TileLoader* loader_;
  threads::Cores* cores_;
  std::optional<vcf::KnownVariants::Reader> known_;
  vcf::VcfPacker vcf_;
  vcf::VcfPacker gvcf_;
};

}  // namespace plait::engine
