#pragma once

#include <string>
#include <vector>

#include "src/backend/backend.hpp"
#include "src/schedule/call_context.hpp"

namespace plait {

/// The records of a segment's windows, in order.
struct SegmentRecords {
  std::vector<Variant> vcf;
  std::vector<Variant> gvcf;
};

/// Finishes a segment's records, and writes them and its reference blocks as lines. One thread uses it.
class SegmentWriter {
 public:
  SegmentWriter(const CallContext& context, Backend& backend);

  /// `index` is the segment's in the tile that the back end holds.
  void write(const Segment& segment, int index, SegmentRecords& records, std::string& vcf, std::string& gvcf,
             WorkCounts& work);

 private:
  void answer_given_sites(const Segment& segment, int index, bool for_gvcf, std::vector<Variant>& records);
  /// Records over the reference and any other allele, for sites that no window has.
  std::vector<Variant> reference_records(int index, std::span<const GivenSite* const> sites);
  void finish(const Segment& segment, int index, SegmentRecords& records);
  void write_gvcf(const Segment& segment, int index, std::span<const Variant> records, std::string& text);
  void write_blocks(int contig, Range range, bool judged, std::string& text);

  const CallContext* context_;
  Backend* backend_;
  std::optional<KnownVariants::Reader> known_;
  std::vector<ReferenceOdds> odds_;  ///< by ploidy
  RefView ref_;                      ///< along the segment whose blocks are written
  std::span<const Witnesses> witnesses_;
  SampleCall block_call_;
};

}  // namespace plait
