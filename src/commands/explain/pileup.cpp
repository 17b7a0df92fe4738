#include "src/commands/explain/pileup.hpp"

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

void find_best_sample(const Event& event, const std::map<int, int>& reads_by_sample, const reads::ReadSet& kept,
                      int ploidy, RefView ref, Shown& shown) {
  for (const auto& [sample, reads] : reads_by_sample) {
    int depth = 0;
    for (u32 index = 0; index < kept.size(); ++index)
      depth += kept[index].sample == sample && kept[index].reach.contains(event.pos) ? 1 : 0;
    const int needed = reads::CandidateThreshold(event, ref, ploidy).reads_needed(depth);
    if (shown.best_reads == 0 || reads - needed > shown.best_reads - shown.best_needed) {
      shown.best_reads = reads;
      shown.best_needed = needed;
    }
  }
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
    const Range between = reads::without_primers(read, site.ref());
    if (reads::positions_of(read, {0, size_of(read.bases)}, true).contains(site.pos) &&
        !reads::positions_of(read, between, true).contains(site.pos))
      ++pileup.in_primers;
    const bool asked_snp = site.events.size() == 1 && site.events[0].is_snp();
    if (asked_snp && reads::shown_events(read, site.ref(), site.events, 0) != 0 &&
        std::ranges::count(events, site.events[0]) == 0) {
      ++pileup.poor_mismatches;
    }
  }
  for (const auto& [event, samples] : by_sample)
    find_best_sample(event, samples, kept, context.ploidies->highest(site.contig, {event.pos, event.pos + 1}),
                     site.ref(), pileup.events[event]);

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
