#include "src/engine/cohort_cells.hpp"

#include "callers/cohort/mnps.hpp"
#include "callers/records/finishing.hpp"

namespace plait::engine {
namespace {

bool lies_in(std::span<const Range> sorted, int pos) {
  const auto next = std::ranges::upper_bound(sorted, pos, {}, &Range::end);
  return next != sorted.end() && next->contains(pos);
}

void in_turn(int count, const std::function<void(int)>& work) {
  for (int index = 0; index < count; ++index) work(index);
}

}  // namespace

Tile with_whole_cells(const Tile& tile, std::span<const Contig> contigs) {
  Tile wider{{}, tile.bytes};
  for (const Segment& segment : tile.segments) {
    Segment& cells = wider.segments.emplace_back(segment.contig, std::vector<Range>(),
                                                 cohort::cells_over({0, segment.counted_from}).end);
    for (const Range wanted : segment.wanted) {
      Range range = cohort::cells_over(wanted);
      range = Range{range.begin - cohort::kCellHalo, range.end}.within({0, contigs[segment.contig].length});
      if (cells.wanted.empty() || cells.wanted.back().end < range.begin) cells.wanted.push_back(range);
      cells.wanted.back().end = range.end;
    }
  }
  return wider;
}

CohortCells::CohortCells(const CallContext& context, const Segment& segment, RefView ref)
    : context_(&context), contig_(segment.contig) {
  for (Range left = cohort::cells_over(segment.range()); !left.empty();) {
    const Range cell = cohort::cells_over({left.begin, left.begin + 1});
    if (segment.wants(cell)) cells_.push_back({{contig_, cell, ref, context.forced}, {}, {}});
    left.begin = cell.end;
  }
}

// A gVCF has no record for a force-called allele of several events, nor for an allele that is rejected beside a call.
void CohortCells::add_records(SegmentRecords records) {
  std::vector<Variant>& kept = records.gvcf;
  records::apply_filters(kept, 0);
  for (Variant& record : std::exchange(records.vcf, {})) {
    const auto sites = records::forced_sites_in(context_->forced, contig_, {record.pos, record.pos + 1});
    if (record.forced && !sites.empty() && sites[0].anchors.length() > 1) {
      std::erase_if(kept, [&](const Variant& own) {
        return own.pos == record.pos || (!own.forced && sites[0].anchors.contains(own.pos));
      });
    } else if (record.is_rejected() && !record.forced) {
      const auto own = std::ranges::find(kept, record.pos, &Variant::pos);
      if (own == kept.end() || own->is_rejected()) continue;
      records::append_non_ref(record);
    } else {
      continue;
    }
    kept.insert(std::ranges::upper_bound(kept, record.pos, {}, &Variant::pos), std::move(record));
  }
  records::finish_genotypes(kept, records.unresolved, true, false);
  samples_.push_back(std::move(records));
}

void CohortCells::find_sites() {
  for (CellData& data : cells_) {
    for (const SegmentRecords& sample : samples_) {
      const auto from = [&](int pos) { return std::ranges::lower_bound(sample.gvcf, pos, {}, &Variant::pos); };
      data.samples.push_back({{from(data.cell.range.begin - cohort::kCellHalo), from(data.cell.range.end)}, {}, true});
    }
    data.sites = cohort::find_sites(*context_->cohort, data.cell, data.samples);
    for (const cohort::CohortSite& site : data.sites)
      counted_ = counted_.empty() ? site.range : counted_.hull(site.range);
  }
}

void CohortCells::add_counts(int sample, std::span<const RefConfidenceCounts> counts) {
  SampleCall call;
  for (CellData& data : cells_) {
    std::vector<RefCall>& blocks = data.samples[sample].blocks;
    blocks.reserve(data.sites.size());
    for (const cohort::CohortSite& site : data.sites) {
      const int pos = site.range.begin;
      RefCall& block = blocks.emplace_back();
      block.ploidy = context_->ploidies->at(contig_, pos).ploidies[sample];
      if (counts.empty()) continue;
      const gvcf::RefConfidence& confidence = gvcf::RefConfidence::of(block.ploidy);
      const Range anchors = (site.forced == nullptr ? Range{pos, pos + 1} : site.forced->anchors).within(counted_);
      const RefConfidenceCounts weakest =
          std::ranges::min(counts.subspan(anchors.begin - counted_.begin, anchors.length()), {},
                           [&](const RefConfidenceCounts& one) { return confidence.quality(one); });
      block.depth = weakest.depth;
      if (weakest.depth == 0 || block.ploidy == 0) continue;
      block.is_unresolved = lies_in(samples_[sample].unresolved, pos);
      confidence.call(weakest, call);
      block.quality = block.is_unresolved ? 0 : call.quality;
      block.likelihoods.assign(call.likelihoods.begin(), call.likelihoods.end());
      block.evidence = {weakest.agree, weakest.against, weakest.weight};
    }
  }
}

std::vector<phase::SegmentPhase> CohortCells::take_phases() {
  std::vector<phase::SegmentPhase> phases;
  phases.reserve(samples_.size());
  for (SegmentRecords& sample : samples_) phases.push_back(std::move(sample.phases[0]));
  return phases;
}

Variant CohortCells::record_without_calls(const records::ForcedSite& site) const {
  Variant record;
  record.contig = contig_;
  record.pos = site.anchors.begin;
  record.alleles = site.alleles;
  record.id = site.id;
  record.forced = true;
  if (context_->cohort->min_quality > 0) record.filters.add(VcfFilter::kLowQual);
  for (const int ploidy : context_->ploidies->at(contig_, record.pos).ploidies)
    record.samples.emplace_back().ploidy = ploidy;
  return record;
}

std::vector<Variant> CohortCells::genotype(output::WorkCounts& work) {
  std::vector<Variant> all;
  for (CellData& data : cells_) {
    std::vector<Variant> records;
    cohort::genotype_cell(*context_->cohort, data.cell, data.sites, data.samples, in_turn,
                          [&](int site, std::vector<Variant> some) {
                            std::ranges::move(some, std::back_inserter(records));
                            if (data.sites[site].cut_alleles > 0) ++work[output::Count::kCutAlleleWindows];
                          });
    if (context_->cohort_mnp_distance > 0) cohort::join_mnps(records, context_->cohort_mnp_distance, data.cell.ref);
    for (const records::ForcedSite& site : records::forced_sites_in(context_->forced, contig_, data.cell.range)) {
      if (site.beyond_limits) records.push_back(record_without_calls(site));
    }
    std::ranges::stable_sort(records, {}, &Variant::pos);
    std::ranges::move(records, std::back_inserter(all));
  }
  return all;
}

}  // namespace plait::engine
