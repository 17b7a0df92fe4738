// SegmentWriter's records for the sites of --alleles.

#include "callers/records/alleles.hpp"
#include "src/engine/segment_writer.hpp"

namespace plait {

void SegmentWriter::genotype_forced_sites(const Segment& segment, int index, bool for_gvcf,
                                          std::vector<Variant>& records) {
  const std::span<const ForcedSite> forced =
      forced_sites_in(context_->forced, segment.contig, segment.range().padded(kMaxCandidateSpan));
  if (forced.empty()) return;
  std::vector<std::pair<Variant*, const ForcedSite*>> answered;
  std::vector<const ForcedSite*> open;
  for (const ForcedSite& site : forced) {
    // Joint genotypers refuse a record that changes several bases.
    if (for_gvcf && (site.beyond_limits || site.anchors.length() > 1)) continue;
    const auto there = std::ranges::equal_range(records, site.anchors.begin, {}, &Variant::pos);
    const auto own =
        std::ranges::find_if(there, [&](const Variant& record) { return record.alleles.back() == kNonRefAllele; });
    if (own != there.end() && !site.beyond_limits) {
      answered.emplace_back(&*own, &site);
    } else {
      open.push_back(&site);
    }
  }
  std::vector<Variant> added = reference_records(index, open);
  for (std::size_t site = 0; site < open.size(); ++site) answered.emplace_back(&added[site], open[site]);
  for (const auto& [record, site] : answered) {
    record->forced = true;
    list_forced_alleles(*site, for_gvcf, *record);
  }
  std::ranges::move(added, std::back_inserter(records));
  std::ranges::stable_sort(records, {}, &Variant::pos);
}

std::vector<Variant> SegmentWriter::reference_records(int index, std::span<const ForcedSite* const> sites) {
  std::vector<Variant> records(sites.size());
  if (sites.empty()) return records;
  Range range = sites[0]->anchors;
  for (std::size_t at = 0; at < sites.size(); ++at) {
    range = range.hull(sites[at]->anchors);
    records[at].contig = sites[at]->contig;
    records[at].pos = sites[at]->anchors.begin;
    records[at].alleles = {sites[at]->alleles[0], kNonRefAllele};
    records[at].low_quality = records[at].quality < context_->genotyper.min_quality;
  }
  for (int sample = 0; sample < context_->genotyper.samples; ++sample) {
    const std::span<const RefConfidenceCounts> seen = backend_->ref_counts(index, sample, range);
    for (std::size_t at = 0; at < sites.size(); ++at) {
      const ForcedSite& site = *sites[at];
      const RefConfidence& odds = odds_[context_->ploidies->at(site.contig, site.anchors.begin).ploidies[sample]];
      RefConfidenceCounts weakest =
          std::ranges::min(seen.subspan(site.anchors.begin - range.begin, site.anchors.length()), {},
                           [&](const RefConfidenceCounts& one) { return odds.quality(one); });
      if (site.beyond_limits) weakest.agree = weakest.against = 0;
      odds.call(weakest, records[at].samples.emplace_back());
      records[at].info.depth += weakest.depth;
    }
  }
  return records;
}

}  // namespace plait
