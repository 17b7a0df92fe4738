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
      vcf_(context.output.vcf.value_or(output::VcfStyle()).encoding),
      gvcf_(context.output.gvcf.value_or(output::VcfStyle()).encoding) {
  if (context.known != nullptr) known_.emplace(*context.known);
}

void SegmentWriter::write(const Segment& segment, int index, device::TileStages* stages, SegmentRecords records,
                          TileOutput& output) {
  const OutputRules& rules = context_->output;
  if (!rules.vcf) records.vcf.clear();
  finish(segment, index, stages, records);
  FinishedSegment& finished = output.waiting.emplace_back(
      FinishedSegment{segment, index, std::move(records), {*context_->ploidies, rules.written}});
  if (rules.gvcf) find_blocks(*stages, rules.gvcf->blocks.each_base, finished);
  if (context_->joins_tiles()) {
    finished.kept_blocks.assign(finished.blocks.begin(), finished.blocks.end());
    finished.kept_bases.assign(finished.ref.bases.begin(), finished.ref.bases.end());
    finished.blocks = finished.kept_blocks;
    finished.ref.bases = finished.kept_bases;
    return;
  }
  if (rules.gvcf && context_->device->is_gpu())
    gvcf_.compress_with(
        [this, stages](std::string_view text, std::string& bytes) { compress_on(*stages, text, bytes); });
  pack(finished, output);
  output.waiting.clear();
}

void SegmentWriter::pack_waiting(TileOutput& output) {
  if (output.waiting.empty()) return;
  for (FinishedSegment& finished : output.waiting) pack(finished, output);
  output.waiting.clear();
  flush(output);
}

void SegmentWriter::pack(FinishedSegment& finished, TileOutput& output) {
  const OutputRules& rules = context_->output;
  const Segment& segment = finished.segment;
  SegmentRecords& records = finished.records;
  if (rules.keeps_read_sides) output.phased.push_back({segment.contig, std::move(records.phases)});
  const std::size_t samples = rules.qc == nullptr ? 0 : context_->reads->samples().size();
  const std::span<qc::SegmentSurvey> surveys = std::span(output.surveys).subspan(finished.index * samples, samples);
  if (samples == 1) surveys[0].apply_calls(records.gvcf, records.unresolved);
  vcf_.set_contig(context_->reads->contigs()[segment.contig].name);
  for (const Variant& record : rules.vcf ? records.vcf : records.gvcf) {
    if (!segment.wants({record.pos, record.pos + 1})) continue;
    for (qc::SegmentSurvey& survey : surveys) survey.count_record(record);
    if (rules.keeps_read_sides) output.phased.back().records.push_back(record);
    if (rules.vcf && rules.passing_only && !record.passes() && !record.forced) continue;
    if (rules.vcf) vcf_.add(output::record_of(record, *rules.vcf));
    if (rules.keeps_variants) output.variants.push_back(record);
    if (!rules.vcf && !record.has_alt(record.samples[0])) continue;
    ++output.work[output::Count::kRecords];
    if (record.passes()) ++output.work[output::Count::kPassingRecords];
  }
  if (rules.gvcf) pack_gvcf(finished, *rules.gvcf);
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

void SegmentWriter::find_blocks(device::TileStages& stages, bool each_base, FinishedSegment& finished) {
  const std::span<const gvcf::RefBlockSpan> spans =
      finished.layout.find_spans(finished.segment, finished.records.gvcf, finished.records.unresolved);
  finished.ref = loader_->fetch_ref(finished.index);
  if (!has_reads(finished.index) || spans.empty()) return;
  const threads::Waiting waiting(cores_);
  finished.blocks = stages.ref_blocks(
      {finished.index, spans, context_->output.bands.table(), each_base, context_->model->contamination(0)});
}

void SegmentWriter::pack_gvcf(const FinishedSegment& finished, const output::VcfStyle& style) {
  const OutputRules& rules = context_->output;
  const std::string& contig = context_->reads->contigs()[finished.segment.contig].name;
  gvcf_.set_contig(contig);
  vcf::BlockEncoder encoder(contig, style.blocks, style.encoding.bcf);
  finished.layout.merge(
      finished.blocks, finished.ref, rules.bands, style.blocks.each_base, rules.diploid_coding,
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
