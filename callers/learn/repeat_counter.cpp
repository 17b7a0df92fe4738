#include "callers/learn/repeat_counter.hpp"

#include <algorithm>
#include <optional>

#include "callers/learn/read_scans.hpp"

namespace plait::learn {
namespace {

/// Within this many bases of a read's end, an aligner hides stutter as a mismatch or a soft clip.
constexpr int kFlank = 12;

struct Locus {
  Range range;
  int period;
};

struct Gap {
  Range range;  ///< left-aligned, or as aligned if the gap is not callable
  int period = 0;
  int units = 0;  ///< gained over the reference; negative if lost
};

void find_gaps(const Read& read, RefView ref, std::vector<Gap>& gaps) {
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& segment) {
    if (segment.is_placed()) return;
    Event event;
    if (!reads::event_of_gap(read, segment, ref, event)) {
      gaps.push_back({segment.positions()});
      return;
    }
    const int period = repeat_of(event.shifted(-ref.origin), ref.bases).period;
    gaps.push_back({{event.pos, event.end()}, period, (event.alt_length - event.ref_length) / period});
  });
}

/// The units that a read gains at the repeat, or nothing if a gap of another kind touches it.
std::optional<int> units_at(const Locus& locus, std::span<const Gap> gaps) {
  int units = 0;
  for (const Gap& gap : gaps) {
    if (!gap.range.overlaps(locus.range.padded(1))) continue;
    if (gap.range.begin != locus.range.begin || gap.period != locus.period || gap.range.end > locus.range.end)
      return {};
    units += gap.units;
  }
  return units;
}

/// `by_length` has pairs of units gained and read count. This sorts it, the most common length first.
RepeatReads summary_of(std::vector<std::pair<int, int>>& by_length) {
  std::ranges::sort(by_length, {},
                    [](std::pair<int, int> p) { return std::tuple(-p.second, std::abs(p.first), p.first); });
  RepeatReads repeat;
  const int first = by_length[0].first;
  repeat.first = by_length[0].second;
  repeat.first_is_reference = first == 0;
  for (int rank = 1; rank < size_of(by_length); ++rank) {
    const auto [units, reads] = by_length[rank];
    // The second length is recorded as one change, and the others by their read counts.
    StutterCounts& stutter = rank == 1 ? repeat.second_change : repeat.others;
    const int weight = rank == 1 ? 1 : reads;
    (units > first ? stutter.longer : stutter.shorter) += weight;
    if (std::abs(units - first) > 1) stutter.multi_unit += weight;
    if (rank > 1) continue;
    repeat.second = reads;
    repeat.second_is_reference = units == 0;
  }
  return repeat;
}

struct LengthCounts {
  std::vector<int> unchanged;                          ///< reads, by locus
  std::map<std::pair<std::size_t, int>, int> changed;  ///< reads, by locus and units
};

/// `first` is the first of the loci that start in `inner`.
void count_read(Range inner, std::span<const Gap> gaps, std::span<const Locus> loci, std::size_t first,
                LengthCounts& counts) {
  for (std::size_t number = first; number < loci.size() && loci[number].range.begin < inner.end; ++number) {
    const bool is_inside = loci[number].range.end <= inner.end;
    if (gaps.empty()) {
      counts.unchanged[number] += static_cast<int>(is_inside);
    } else if (const std::optional<int> units = is_inside ? units_at(loci[number], gaps) : std::nullopt) {
      ++(*units == 0 ? counts.unchanged[number] : counts.changed[{number, *units}]);
    }
  }
}

LengthCounts count_lengths(const reads::ReadSet& reads, std::span<const u32> indices, RefView ref,
                           std::span<const Locus> loci) {
  LengthCounts counts{std::vector<int>(loci.size()), {}};
  std::vector<Gap> gaps;
  std::size_t first = 0;
  for (const u32 index : indices) {
    const Read read = reads[index];
    const Range inner = reads::positions_of(read, read.kept, false).padded(-kFlank);
    // The reads are sorted, so the first locus is near that of the read before.
    while (first > 0 && loci[first - 1].range.begin >= inner.begin) --first;
    while (first < loci.size() && loci[first].range.begin < inner.begin) ++first;
    gaps.clear();
    if (read.cigar.size() > 1) find_gaps(read, ref, gaps);
    count_read(inner, gaps, loci, first, counts);
  }
  return counts;
}

void count_library(const reads::ReadSet& reads, std::span<const u32> indices, RefView ref, std::span<const Locus> loci,
                   RepeatCensus& census, LengthCensus* long_reads) {
  const auto [unchanged, changed] = count_lengths(reads, indices, ref, loci);
  std::vector<std::pair<int, int>> by_length;
  auto next = changed.begin();
  for (std::size_t number = 0; number < loci.size(); ++number) {
    by_length.clear();
    if (unchanged[number] > 0) by_length.emplace_back(0, unchanged[number]);
    for (; next != changed.end() && next->first.first == number; ++next)
      by_length.emplace_back(next->first.second, next->second);
    if (by_length.empty()) continue;
    RepeatReads repeat = summary_of(by_length);
    // One read cannot distinguish stutter from an allele.
    if (repeat.first + repeat.second < 2) continue;
    repeat.library = reads[indices[0]].library;
    repeat.period = loci[number].period;
    repeat.copies = std::min(model::kMaxRepeatUnits, loci[number].range.length() / repeat.period);
    if (long_reads != nullptr && reads[indices[0]].is_long) {
      ++(*long_reads)[{repeat.library, repeat.period, repeat.copies, by_length}];
    } else {
      ++census[repeat];
    }
  }
}

}  // namespace

void count_repeats(const reads::ReadSet& reads, RefView ref, Range owned, RepeatCensus& census,
                   LengthCensus* long_reads) {
  const Range searched = owned.padded(kMaxReadLength).within(ref.range());
  std::vector<Locus> loci;
  each_repeat(ref.of(searched), [&](Range range, int period) {
    if (owned.contains(searched.begin + range.begin)) loci.push_back({range.shifted(searched.begin), period});
  });
  std::ranges::sort(loci, {}, [](const Locus& locus) { return std::pair(locus.range.begin, locus.period); });
  for (const auto& [library, indices] : group_reads(reads, &reads::ReadHead::library))
    count_library(reads, indices, ref, loci, census, long_reads);
}

}  // namespace plait::learn
