#include "src/engine/segment_writer.hpp"

#include <algorithm>

#include "callers/fractions/fraction_records.hpp"
#include "callers/gvcf/forced_records.hpp"
#include "callers/records/finishing.hpp"
#include "src/io/files/bgzf.hpp"

namespace plait::engine {

SegmentWriter::SegmentWriter(const CallContext& context, load::TileLoader& loader, threads::Cores* cores)
    : context_(&context),
      loader_(&loader),
      cores_(cores),
      layout_(*context.ploidies, context.output.written),
      vcf_(context.output.vcf.value_or(output::VcfStyle()).encoding),
      gvcf_(context.output.gvcf.value_or(output::VcfStyle()).encoding) {
  if (context.known != nullptr) known_.emplace(*context.known);
}

void SegmentWriter::write(const Segment& segment, int index, device::TileStages* stages, SegmentRecords& records,
                          TileOutput& output) {
  const OutputRules& rules = context_->output;
  if (!rules.vcf) records.vcf.clear();
  finish(segment, index, stages, records);
  const std::size_t samples = rules.qc == nullptr ? 0 : context_->reads->samples().size();
  const std::span<qc::SegmentSurvey> surveys = std::span(output.surveys).subspan(index * samples, samples);
  if (samples == 1) surveys[0].apply_calls(records.gvcf, records.unresolved);
  vcf_.set_contig(context_->reads->contigs()[segment.contig].name);
  for (const Variant& record : rules.vcf ? records.vcf : records.gvcf) {
    if (!segment.wants({record.pos, record.pos + 1})) continue;
    for (qc::SegmentSurvey& survey : surveys) survey.count_record(record);
    if (rules.vcf && rules.passing_only && !record.passes() && !record.forced) continue;
    if (rules.vcf) vcf_.add(output::record_of(record, *rules.vcf));
    if (rules.keeps_variants) output.variants.push_back(record);
    if (!rules.vcf && !record.has_alt(record.samples[0])) continue;
    ++output.work[output::Count::kRecords];
    if (record.passes()) ++output.work[output::Count::kPassingRecords];
  }
  if (rules.gvcf) write_gvcf(segment, index, *stages, records, *rules.gvcf);
}

void SegmentWriter::finish(const Segment& segment, int index, device::TileStages* stages, SegmentRecords& records) {
  const OutputRules& rules = context_->output;
  const auto forced =
      records::forced_sites_in(context_->forced, segment.contig, segment.range().padded(kMaxCandidateSpan));
  const auto count = [&](Range range) {
    return has_reads(index) ? stages->ref_counts({index, range, context_->model->contamination(0)})
                            : std::span<const RefConfidenceCounts>();
  };
  std::vector<Variant*> all;
  for (const bool is_gvcf : {false, true}) {
    if (is_gvcf ? !rules.needs_gvcf_records() : !rules.vcf) continue;
    std::vector<Variant>& variants = is_gvcf ? records.gvcf : records.vcf;
    if (context_->cohort == nullptr) {
      gvcf::add_forced_records(forced, is_gvcf, *context_->ploidies, count, variants);
      records::apply_filters(variants, context_->genotyper.min_quality);
    }
    records::finish_genotypes(variants, records.unresolved, is_gvcf, rules.diploid_coding);
    if (!is_gvcf && context_->low_fractions.are_called())
      fractions::add_fraction_records(records.tested, segment.contig, variants);
    for (Variant& record : variants) all.push_back(&record);
  }
  if (!known_) return;
  std::ranges::stable_sort(all, {}, &Variant::pos);
  known_->name(context_->reads->contigs()[segment.contig].name, all);
}

void SegmentWriter::write_gvcf(const Segment& segment, int index, device::TileStages& stages,
                               const SegmentRecords& records, const output::VcfStyle& style) {
  const OutputRules& rules = context_->output;
  const std::span<const gvcf::RefBlockSpan> spans = layout_.find_spans(segment, records.gvcf, records.unresolved);
  std::span<const gvcf::RefBlock> blocks;
  if (has_reads(index) && !spans.empty()) {
    const threads::Waiting waiting(cores_);
    blocks = stages.ref_blocks(
        {index, spans, rules.bands.table(), style.blocks.each_base, context_->model->contamination(0)});
  }
  const std::string& contig = context_->reads->contigs()[segment.contig].name;
  gvcf_.set_contig(contig);
  if (context_->device->is_gpu())
    gvcf_.compress_with(
        [this, &stages](std::string_view text, std::string& bytes) { compress_on(stages, text, bytes); });
  vcf::BlockEncoder encoder(contig, style.blocks, style.encoding.bcf);
  layout_.merge(
      blocks, loader_->fetch_ref(index), rules.bands, style.blocks.each_base, rules.diploid_coding,
      [&](const Variant& record) { gvcf_.add(output::record_of(record, style)); },
      [&](const BlockRecord& block) { gvcf_.add_encoded(encoder.encode(block), block.range); });
}

void SegmentWriter::compress_on(device::TileStages& stages, std::string_view text, std::string& bytes) const {
  const auto deflate = [&] {
    const threads::Waiting waiting(cores_);
    return stages.deflate({reinterpret_cast<const u8*>(text.data()), text.size()}, files::kMaxBlockData);
  };
  const bam::DeflatedBlocks deflated = deflate();
  for (const bam::BgzfBlock& block : deflated.blocks) {
    if (block.bytes.count == 0) {
      files::append_block(text.substr(block.text.first, block.text.count), bytes);
    } else {
      files::append_deflated({reinterpret_cast<const char*>(&deflated.bytes[block.bytes.first]), block.bytes.count},
                             {block.crc, block.text.count}, bytes);
    }
  }
}

void SegmentWriter::flush(TileOutput& output) {
  output.vcf = vcf_.take();
  output.gvcf = gvcf_.take();
  gvcf_.compress_with({});
}

void SegmentWriter::discard() {
  gvcf_.compress_with({});
  TileOutput unfinished;
  flush(unfinished);
}

}  // namespace plait::engine
