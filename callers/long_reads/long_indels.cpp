#include "callers/long_reads/long_indels.hpp"

#include <tuple>

namespace plait::long_reads {
namespace {

using Kind = reads::Break::Kind;

/// Errors move a break by about this many bases.
constexpr int kJitter = 30;

/// The breaks of one event.
struct Cluster {
  SeenBreak first;
  Range begins;
  Range ends;
  int reads = 1;

  /// In a duplication or a repeat, an aligner may put a gap anywhere within its own length.
  [[nodiscard]] int reach() const {
    constexpr int kMost = 2000;
    return std::clamp(first.length, kJitter, kMost);
  }

  [[nodiscard]] bool is_supported() const {
    constexpr int kDepthPerRead = 10;
    return reads >= (first.length > 0 ? 2 : 3) && reads * kDepthPerRead >= first.depth;
  }
};

std::vector<Cluster> clusters_of(std::vector<SeenBreak> breaks) {
  constexpr int kFurthest = 2000;
  std::ranges::sort(
      breaks, {}, [](const SeenBreak& one) { return std::tuple(one.span.begin, one.span.end, one.kind, one.length); });
  std::vector<Cluster> clusters;
  for (const SeenBreak& one : breaks) {
    const Range begin{one.span.begin, one.span.begin + 1};
    const Range end{one.span.end - 1, one.span.end};
    const auto near = std::ranges::lower_bound(clusters, one.span.begin - kFurthest, {},
                                               [](const Cluster& cluster) { return cluster.begins.begin; });
    const auto own = std::find_if(near, clusters.end(), [&](const Cluster& cluster) {
      return cluster.first.kind == one.kind && 4 * std::abs(cluster.first.length - one.length) <= one.length &&
             one.span.begin - cluster.begins.begin <= cluster.reach();
    });
    if (own == clusters.end()) {
      clusters.push_back({one, begin, end});
    } else {
      *own = {own->first, own->begins.hull(begin), own->ends.hull(end), own->reads + 1};
    }
  }
  std::erase_if(clusters, [](const Cluster& cluster) { return !cluster.is_supported(); });
  return clusters;
}

/// The tandem repeat around a position, however imperfect: a chain of words that recur nearby. It is empty if it is
/// short.
Range tandem_repeat_at(int pos, RefView ref) {
  constexpr int kWord = 12;
  constexpr int kLongestUnit = 500;
  constexpr int kLongestGap = 50;
  constexpr int kShortest = 100;
  constexpr int kSearched = 5000;
  const Range around = Range{pos, pos}.padded(kSearched).within(ref.range());
  std::vector<std::pair<u32, int>> words;
  u32 word = 0;
  for (int at = around.begin, known = 0; at < around.end; ++at) {
    known = ref[at] == kN ? 0 : known + 1;
    word = ((word << 2) | (ref[at] & 3)) & (bit(2 * kWord) - 1);
    if (known >= kWord) words.emplace_back(word, at + 1 - kWord);
  }
  std::ranges::sort(words);
  std::vector<Range> recurring;
  for (std::size_t index = 1; index < words.size(); ++index) {
    if (words[index].first != words[index - 1].first || words[index].second - words[index - 1].second > kLongestUnit)
      continue;
    for (const int start : {words[index - 1].second, words[index].second})
      recurring.push_back(Range{start, start + kWord}.padded(kLongestGap / 2));
  }
  merge_ranges(recurring);
  const auto own = std::ranges::find_if(recurring, [&](Range range) { return range.contains(pos); });
  return own != recurring.end() && own->length() >= kShortest + kLongestGap ? own->padded(-kLongestGap / 2) : Range();
}

/// Whether a call in a footprint has at most half of the reads that one chromosome would have beside the indel's. The
/// indel is taken to be on all chromosomes, which asks least of the call.
bool is_from_stray_reads(const Variant& record, std::span<const Footprint> footprints) {
  /// Down-sampling thins the call's reads and not the indel's, so these count only up to here.
  constexpr int kMostReads = 24;
  const SampleCall& call = record.samples[0];
  int reads = 0;
  for (const int allele : call.genotype) {
    if (record.is_alternate(allele)) reads = std::max(reads, call.allele_depths[allele]);
  }
  return std::ranges::any_of(footprints, [&](const Footprint& footprint) {
    return footprint.span.contains(record.pos) &&
           2 * size_of(call.genotype) * reads <= std::min(footprint.reads, kMostReads);
  });
}

}  // namespace

void merge_ranges(std::vector<Range>& ranges) {
  std::ranges::sort(ranges, {}, &Range::begin);
  std::vector<Range> merged;
  for (const Range range : ranges) {
    if (merged.empty() || merged.back().end <= range.begin) merged.push_back(range);
    merged.back().end = std::max(merged.back().end, range.end);
  }
  ranges = std::move(merged);
}

LongIndelZones find_zones(std::vector<SeenBreak> breaks, RefView ref) {
  /// A tile has the reads within this distance of its records.
  constexpr int kLongestSkip = 20'000;
  /// An indel just within the limit is a little over it in some reads.
  constexpr int kShortestGap = kMaxIndelLength + 10;
  std::erase_if(breaks, [](const SeenBreak& one) { return one.length > 0 && one.length < kShortestGap; });
  const std::vector<Cluster> clusters = clusters_of(std::move(breaks));
  LongIndelZones zones;
  for (const Cluster& cluster : clusters) {
    zones.footprints.push_back({cluster.begins.hull(cluster.ends).padded(kJitter), cluster.reads});
    for (const Range spread : {cluster.begins, cluster.ends}) {
      if (spread.length() > kJitter + 1) zones.ambiguous.push_back(spread);
      if (const Range repeat = tandem_repeat_at(spread.begin, ref); !repeat.empty()) zones.ambiguous.push_back(repeat);
      if (cluster.first.kind != Kind::kDeletion) break;
    }
    if (cluster.first.kind != Kind::kClipAfter) continue;
    const auto resumes = std::ranges::find_if(clusters, [&](const Cluster& other) {
      return other.first.kind == Kind::kClipBefore && other.begins.end > cluster.begins.begin - kJitter;
    });
    const Range skipped{cluster.begins.begin, resumes == clusters.end() ? 0 : resumes->ends.end};
    if (skipped.length() <= kJitter || skipped.length() > kLongestSkip) continue;
    zones.unresolved.push_back(skipped);
    zones.footprints.push_back({skipped, cluster.reads});
  }
  merge_ranges(zones.ambiguous);
  zones.unresolved.insert(zones.unresolved.end(), zones.ambiguous.begin(), zones.ambiguous.end());
  merge_ranges(zones.unresolved);
  return zones;
}

void reject_calls(const LongIndelZones& zones, std::span<Variant> records) {
  for (Variant& record : records) {
    SampleCall& call = record.samples[0];
    if (record.is_rejected() || !record.has_alt(call)) continue;
    const auto zone = std::ranges::upper_bound(zones.ambiguous, record.pos, {}, &Range::end);
    const bool is_ambiguous = zone != zones.ambiguous.end() && zone->begin <= record.pos + 1;
    if (!is_ambiguous && !is_from_stray_reads(record, zones.footprints)) continue;
    record.filters.add(VcfFilter::kLongIndel);
    record.quality = call.quality = call.side = 0;
    call.phase_set.reset();
    std::ranges::sort(call.genotype);
  }
}

}  // namespace plait::long_reads
