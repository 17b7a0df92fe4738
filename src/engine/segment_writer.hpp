#pragma once

#include "callers/gvcf/block_layout.hpp"
#include "src/engine/call_context.hpp"
#include "src/load/tile_loader.hpp"
#include "src/output/window_files.hpp"
#include "src/output/work_counts.hpp"
#include "src/qc/segment_survey.hpp"
#include "src/threads/cores.hpp"

namespace plait::engine {

/// The records of a segment's windows, in order.
struct SegmentRecords {
  std::vector<Variant> vcf;
  std::vector<Variant> gvcf;
  std::vector<Range> unresolved;  ///< owned ranges of the windows that were capped or left reads unexplained
  std::vector<fractions::TestedAllele> tested;  ///< the alleles that were tested for low fractions
};

struct TileOutput {
  vcf::PackedVcf vcf;
  vcf::PackedVcf gvcf;
  /// Filled only with `keeps_variants`: the VCF's records or, without a VCF, the gVCF's variant records.
  std::vector<Variant> variants;
  std::vector<output::WindowOutput> windows;
  std::vector<qc::SegmentSurvey> surveys;  ///< with --qc: by segment, and then by sample
  output::WorkCounts work;
  u64 bytes = 0;
};

/// Finishes a segment's records, adds its reference blocks, and hands both to the packers. One thread uses it.
class SegmentWriter {
 public:
  /// If `cores` is not null, the thread must hold a core when it calls `write`.
  SegmentWriter(const CallContext& context, load::TileLoader& loader, threads::Cores* cores);

  /// `index` is the segment's index in its tile. `stages` may be null without a gVCF and force-called sites.
  /// A cohort's records come with their filters and force-called sites.
  void write(const Segment& segment, int index, device::TileStages* stages, SegmentRecords& records,
             TileOutput& output);
  /// Moves what was written since the last call to `output`. The stages that wrote a gVCF must still be there.
  void flush(TileOutput& output);
  /// Forgets it instead, after an error.
  void discard();

 private:
  void finish(const Segment& segment, int index, device::TileStages* stages, SegmentRecords& records);
  void write_gvcf(const Segment& segment, int index, device::TileStages& stages, const SegmentRecords& records,
                  const output::VcfStyle& style);
  /// A vcf::BlockCompressor. Compressing a gVCF would take the host as long as genotyping does.
  void compress_on(device::TileStages& stages, std::string_view text, std::string& bytes) const;
  [[nodiscard]] bool has_reads(int index) const { return loader_->segments()[index].reads.count > 0; }

  const CallContext* context_;
  load::TileLoader* loader_;
  threads::Cores* cores_;
  std::optional<vcf::KnownVariants::Reader> known_;
  gvcf::BlockLayout layout_;
  vcf::VcfPacker vcf_;
  vcf::VcfPacker gvcf_;
};

}  // namespace plait::engine
