#include "src/engine/gvcf_writer.hpp"

#include "callers/records/alleles.hpp"
#include "src/io/vcf/block_text.hpp"
#include "src/output/vcf_text.hpp"

namespace plait {

GvcfWriter::GvcfWriter(const CallContext& context, Backend& backend, Cores* cores)
    : context_(&context),
      backend_(&backend),
      cores_(cores),
      packer_(context.output.gvcf && context.output.gvcf->compressed) {}

// A record covers its REF. Bases under one that the output lacks get a block without a call.
void GvcfWriter::lay_out(const Segment& segment, std::span<const Variant> records, std::span<const Range> unresolved,
                         std::span<const RefConfidence> odds) {
  parts_.clear();
  pieces_.clear();
  auto next = records.begin();
  int covered = 0;
  int doubted = 0;
  const auto fill = [&](Range range) {
    range.begin = std::max(range.begin, covered);
    add_pieces(segment.contig, range.within({0, doubted}), false, odds);
    range.begin = std::max(range.begin, doubted);
    for (auto part = std::ranges::upper_bound(unresolved, range.begin, {}, &Range::end);
         part != unresolved.end() && part->begin < range.end; ++part) {
      add_pieces(segment.contig, {range.begin, part->begin}, true, odds);
      add_pieces(segment.contig, range.within(*part), false, odds);
      range.begin = part->end;
    }
    add_pieces(segment.contig, range, true, odds);
  };
  for (Range left : segment.wanted) {
    for (; next != records.end() && next->pos < left.end; ++next) {
      if (next->pos >= left.begin) {
        fill({std::exchange(left.begin, next->pos), next->pos});
        parts_.push_back({&*next});
      }
      int& reach = context_->output.written->overlaps(segment.contig, {next->pos, next->pos + 1}) ? covered : doubted;
      reach = std::max(reach, next->end());
    }
    fill(left);
  }
}

void GvcfWriter::add_pieces(int contig, Range range, bool judged, std::span<const RefConfidence> odds) {
  context_->ploidies->each_stretch(contig, range, [&](Range left, std::span<const int> ploidies) {
    while (!left.empty()) {
      const Range own = left.within({left.begin, ((left.begin / kTileGrid) + 1) * kTileGrid});
      parts_.push_back({nullptr, ploidies[0], judged});
      pieces_.push_back({own, judged ? odds[ploidies[0]].one_copy() : AltCopiesCost()});
      left.begin = own.end;
    }
  });
}

void GvcfWriter::write(const Segment& segment, int index, std::span<const Variant> records,
                       std::span<const Range> unresolved, const VcfStyle& style, std::span<const RefConfidence> odds) {
  const OutputRules& rules = context_->output;
  const Contig& contig = context_->reads->contigs()[segment.contig];
  lay_out(segment, records, unresolved, odds);
  const RefBlock* block = [&] {
    const Waiting waiting(cores_);
    return backend_->blocks(index, pieces_, rules.bands, rules.each_base).data();
  }();
  const RefView ref{backend_->reference(index, segment.range()), segment.range().begin};
  packer_.start_contig(contig.name);
  BlockText text(contig.name, style.non_ref_symbol, rules.each_base,
                 style.floor_blocks && !rules.each_base ? rules.bands.bounds() : std::span<const int>());
  SampleCall call;
  auto piece = pieces_.begin();
  for (const Part& part : parts_) {
    if (part.record != nullptr) {
      append_vcf_line(*part.record, contig, style, packer_.text());
      packer_.end_record({part.record->pos, part.record->end()});
      continue;
    }
    for (Range left = piece++->range; !left.empty(); left.begin += block++->length) {
      odds[part.ploidy].call(part.judged ? block->weakest : RefConfidenceCounts(), call);
      call.depth = block->mean_depth;
      if (rules.diploid_coding) code_as_diploid(call, 2);
      const Range own{left.begin, left.begin + block->length};
      text.append({own, decode_base(ref[own.begin]), block->min_depth}, call, packer_.text());
      packer_.end_record(own);
    }
  }
}

}  // namespace plait
