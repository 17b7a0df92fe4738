#include "callers/gvcf/forced_records.hpp"

#include <algorithm>

namespace plait::gvcf {
namespace {

/// Makes records with only REF and <NON_REF>, each from the counts at its position of lowest GQ.
std::vector<Variant> reference_records(std::span<const records::ForcedSite* const> sites,
                                       const model::PloidyMap& ploidies, const RefCounter& count) {
  std::vector<Variant> records(sites.size());
  if (sites.empty()) return records;
  Range range = sites[0]->anchors;
  for (std::size_t at = 0; at < sites.size(); ++at) {
    range = range.hull(sites[at]->anchors);
    records[at].contig = sites[at]->contig;
    records[at].pos = sites[at]->anchors.begin;
    records[at].alleles = {sites[at]->alleles[0], kNonRefAllele};
  }
  const std::span<const RefConfidenceCounts> counts = count(range);
  for (std::size_t at = 0; at < sites.size(); ++at) {
    const records::ForcedSite& site = *sites[at];
    const RefConfidence& odds = RefConfidence::of(ploidies.at(site.contig, site.anchors.begin).ploidies[0]);
    RefConfidenceCounts weakest;
    if (!counts.empty())
      weakest = std::ranges::min(counts.subspan(site.anchors.begin - range.begin, site.anchors.length()), {},
                                 [&](const RefConfidenceCounts& one) { return odds.quality(one); });
    if (site.beyond_limits) weakest.agree = weakest.against = 0;
    odds.call(weakest, records[at].samples.emplace_back());
    records[at].info.depth = weakest.depth;
  }
  return records;
}

}  // namespace

void add_forced_records(std::span<const records::ForcedSite> forced, bool for_gvcf, const model::PloidyMap& ploidies,
                        const RefCounter& count, std::vector<Variant>& records) {
  if (forced.empty()) return;
  std::vector<std::pair<Variant*, const records::ForcedSite*>> matched;
  std::vector<const records::ForcedSite*> unmatched;
  for (const records::ForcedSite& site : forced) {
    // Joint genotypers reject a record that changes several bases.
    if (for_gvcf && (site.beyond_limits || site.anchors.length() > 1)) continue;
    const auto there = std::ranges::equal_range(records, site.anchors.begin, {}, &Variant::pos);
    const auto existing =
        std::ranges::find_if(there, [&](const Variant& record) { return record.alleles.back() == kNonRefAllele; });
    if (existing != there.end() && !site.beyond_limits) {
      matched.emplace_back(&*existing, &site);
    } else {
      unmatched.push_back(&site);
    }
  }
  std::vector<Variant> added = reference_records(unmatched, ploidies, count);
  for (std::size_t site = 0; site < unmatched.size(); ++site) matched.emplace_back(&added[site], unmatched[site]);
  for (const auto& [record, site] : matched) {
    record->forced = true;
    records::list_forced_alleles(*site, for_gvcf, *record);
  }
  std::ranges::move(added, std::back_inserter(records));
  std::ranges::stable_sort(records, {}, &Variant::pos);
}

}  // namespace plait::gvcf
