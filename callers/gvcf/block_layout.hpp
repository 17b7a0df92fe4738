#pragma once

#include "callers/gvcf/ref_confidence.hpp"
#include "callers/model/ploidy_map.hpp"
#include "callers/records/alleles.hpp"
#include "plait/detail/types/read.hpp"
#include "plait/detail/types/region_set.hpp"
#include "plait/detail/types/tile.hpp"

namespace plait::gvcf {

/// Finds the spans between a segment's gVCF records that reference blocks must fill, and merges records and blocks.
class BlockLayout {
 public:
  /// `written` is the regions of the whole output, which tell whether a record of another tile covers a base.
  BlockLayout(const model::PloidyMap& ploidies, const RegionSet* written) : ploidies_(&ploidies), written_(written) {}

  /// The sorted `unresolved` ranges get blocks without a call. `records` must outlive `merge`.
  std::span<const RefBlockSpan> find_spans(const Segment& segment, std::span<const Variant> records,
                                           std::span<const Range> unresolved);

  /// Calls `take_variant(record)` and `take_block(record)` in order. `blocks` fill the spans; there are none if the
  /// segment has no reads.
  template <class TakeVariant, class TakeBlock>
  void merge(std::span<const RefBlock> blocks, RefView ref, const GqBands& bands, bool each_base, bool diploid_coding,
             TakeVariant take_variant, TakeBlock take_block) const {
    BlockRecord record;
    auto span = spans_.begin();
    auto next = blocks.begin();
    for (const Part& part : parts_) {
      if (part.record != nullptr) {
        take_variant(*part.record);
        continue;
      }
      const RefConfidence& confidence = RefConfidence::of(part.ploidy);
      const bool has_evidence = part.is_called && part.ploidy > (diploid_coding ? 1 : 0);
      for (Range left = span++->range; !left.empty(); left.begin = record.range.end) {
        const RefBlock block = blocks.empty() ? RefBlock{each_base ? 1 : left.length(), 0, 0, {}} : *next++;
        record.range = {left.begin, left.begin + block.length};
        record.base = decode_base(ref[left.begin]);
        record.min_depth = block.min_depth;
        confidence.call(part.is_called ? block.at_min_gq : RefConfidenceCounts(), record.call);
        record.call.depth = block.mean_depth;
        record.evidence = has_evidence ? evidence_of(block, record.call.quality, each_base, bands) : std::nullopt;
        if (diploid_coding) records::code_as_diploid(record.call, 2);
        take_block(record);
      }
    }
  }

 private:
  /// A record, or else the next of the spans.
  struct Part {
    const Variant* record = nullptr;
    int ploidy = 0;
    bool is_called = false;
  };

  /// A joint genotyper needs more than PL where there are few reads.
  static std::optional<RefEvidence> evidence_of(const RefBlock& block, int quality, bool each_base,
                                                const GqBands& bands) {
    constexpr int kAmpleQuality = 30;
    const RefConfidenceCounts& counts = block.at_min_gq;
    if (quality >= kAmpleQuality || !(each_base || bands.is_exact(quality)) ||
        (counts.against == 0 && block.min_depth <= counts.agree))
      return {};
    return RefEvidence{counts.agree, counts.against, counts.weight};
  }

  void add_spans(int contig, Range range, bool is_called);

  const model::PloidyMap* ploidies_;
  const RegionSet* written_;
  std::vector<Part> parts_;
  std::vector<RefBlockSpan> spans_;
};

}  // namespace plait::gvcf
