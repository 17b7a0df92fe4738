#include "src/commands/explain/findings.hpp"

#include "callers/reads/differences.hpp"

namespace plait::explain {
namespace {

/// The events of a read's alignment whose records would start in the site's range.
std::vector<Event> events_of(const Read& read, const SiteQuery& site) {
  std::vector<Event> events;
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    if (piece.kind == reads::CigarKind::kAligned) {
      reads::each_mismatch(read, piece, site.ref(), [&](int pos, u8 base) { events.push_back(Event::snp(pos, base)); });
    } else if (Event gap; reads::indel_of_segment(read, piece, site.ref(), gap)) {
      events.push_back(gap);
    }
  });
  std::erase_if(events, [&](const Event& event) { return !site.range.contains(event.anchor()); });
  return events;
}

/// Keeps the sample whose `reads` with the event come nearest to, or furthest above, its candidate threshold.
void consider_sample(const Event& event, int sample, int reads, const reads::ReadSet& kept,
                     const reads::CandidateThreshold& threshold, ReadEvidence& evidence) {
  int depth = 0;
  for (u32 index = 0; index < kept.size(); ++index)
    depth += kept[index].sample == sample && kept[index].reach.contains(event.pos) ? 1 : 0;
  const int needed = threshold.reads_needed(depth);
  if (evidence.best_reads > 0 && reads - needed <= evidence.best_reads - evidence.best_needed) return;
  evidence.best_reads = reads;
  evidence.best_needed = needed;
}

}  // namespace

Pileup pile_up(const SiteQuery& site, const engine::CallContext& context) {
  Pileup pileup;
  load::ReadLoader loader(*context.reads, context.reference->indexed_path(), context.rules);
  reads::ReadSet kept;
  loader.load({site.contig, {site.range}, 0}, kMaxRepeatLength, site.ref(), kept, pileup.reads);
  std::map<Event, std::map<int, int>> by_sample;
  for (u32 index = 0; index < kept.size(); ++index) {
    const Read read = kept[index];
    const std::vector<Event> events = events_of(read, site);
    for (const Event& event : events) {
      ++pileup.events[event].kept;
      pileup.events[event].reverse += read.has(flag::kReverse) ? 1 : 0;
      ++by_sample[event][read.sample];
    }
    const auto covers_site = [&](Range bases) { return reads::positions_of(read, bases, true).contains(site.pos); };
    if (covers_site({0, size_of(read.bases)}) && !covers_site(reads::without_primers(read, site.ref())))
      ++pileup.in_primers;
    const bool asked_snp = site.events.size() == 1 && site.events[0].is_snp();
    if (asked_snp && reads::shown_events(read, site.ref(), site.events, 0) != 0 &&
        std::ranges::count(events, site.events[0]) == 0) {
      ++pileup.low_quality_mismatches;
    }
  }
  for (const auto& [event, samples] : by_sample) {
    for (const auto& [sample, reads] : samples) {
      const int ploidy = context.ploidies->at(site.contig, event.pos).ploidies[sample];
      consider_sample(event, sample, reads, kept, {event, site.ref(), ploidy}, pileup.events[event]);
    }
  }

  reads::ReadSet dropped;
  const std::vector<reads::FilterResult> verdicts =
      loader.load_dropped({site.contig, site.range.padded(kMaxRepeatLength)}, site.ref(), dropped);
  for (u32 index = 0; index < dropped.size(); ++index) {
    for (const Event& event : events_of(dropped[index], site))
      ++pileup.events[event].dropped[static_cast<int>(verdicts[index])];
  }
  return pileup;
}

}  // namespace plait::explain
