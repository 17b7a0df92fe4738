#pragma once

#include <string>
#include <vector>

#include "src/engine/backend.hpp"
#include "src/engine/call_context.hpp"
#include "src/engine/gvcf_writer.hpp"
#include "src/io/vcf/record_packer.hpp"
#include "src/threads/cores.hpp"

namespace plait {

/// The records of a segment's windows, in order.
struct SegmentRecords {
  std::vector<Variant> vcf;
  std::vector<Variant> gvcf;
  std::vector<Range> unresolved;  ///< what is owned by the windows that were capped or left reads unexplained
};

/// Finishes a segment's records, and writes them and its reference blocks as lines. One thread uses it.
class SegmentWriter {
 public:
  /// If there are `cores`, the thread holds one whenever it calls `write`.
  SegmentWriter(const CallContext& context, Backend& backend, Cores* cores);

  /// `index` is the segment's in the tile that the back end holds.
  void write(const Segment& segment, int index, SegmentRecords& records, WorkCounts& work);

  /// What was written since the last call.
  PackedVcf take_vcf() { return vcf_.take(); }
  PackedVcf take_gvcf() { return gvcf_.take(); }

 private:
  void genotype_forced_sites(const Segment& segment, int index, bool for_gvcf, std::vector<Variant>& records);
  /// Records over the reference and any other allele, for sites that no window has.
  std::vector<Variant> reference_records(int index, std::span<const ForcedSite* const> sites);
  void finish(const Segment& segment, int index, SegmentRecords& records);

  const CallContext* context_;
  Backend* backend_;
  std::optional<KnownVariants::Reader> known_;
  std::vector<RefConfidence> odds_;  ///< by ploidy
  RecordPacker vcf_;
  GvcfWriter gvcf_;
};

}  // namespace plait
