#pragma once

#include <vector>

#include "src/engine/call_context.hpp"
#include "src/io/vcf/record_packer.hpp"
#include "src/threads/cores.hpp"

namespace plait {

/// Writes a segment's finished records with reference blocks between them. One thread uses it.
class GvcfWriter {
 public:
  GvcfWriter(const CallContext& context, Backend& backend, Cores* cores);

  /// `unresolved` are sorted, and get blocks without a call. `odds` are by ploidy.
  void write(const Segment& segment, int index, std::span<const Variant> records, std::span<const Range> unresolved,
             const VcfStyle& style, std::span<const RefConfidence> odds);

  PackedVcf take() { return packer_.take(); }

 private:
  /// A record, or the next of the pieces.
  struct Part {
    const Variant* record = nullptr;
    int ploidy = 0;
    bool judged = false;
  };

  void lay_out(const Segment& segment, std::span<const Variant> records, std::span<const Range> unresolved,
               std::span<const RefConfidence> odds);
  void add_pieces(int contig, Range range, bool judged, std::span<const RefConfidence> odds);

  const CallContext* context_;
  Backend* backend_;
  Cores* cores_;
  std::vector<Part> parts_;
  std::vector<RefBlockSpan> pieces_;
  RecordPacker packer_;
};

}  // namespace plait
