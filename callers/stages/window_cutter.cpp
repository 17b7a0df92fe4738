#include "callers/stages/window_cutter.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace plait::stages {
namespace {

/// Read bases kept on each side of the core: enough for the first k, and 60 to 130 around a soft clip.
constexpr int kPadding = 36;
constexpr Range kClipPadding{60, 130};
constexpr int kWindowFlank = 6;
/// How far the core may extend beyond what the window owns: to the rightmost representation of the longest deletion.
constexpr int kMaxOverhang = kMaxIndelLength + kMaxRepeatLength;
constexpr int kMaxOwned = (2 * kGridCell) + kJoinDistance;

static_assert(kMaxOwned + (2 * (kMaxOverhang + kClipPadding.end + kWindowFlank + kMaxIndelLength)) <= kMaxWindowLength);
// The longest chain of dependence from a wanted position: back to a deletion over it, across that window, on until its
// stretch is known to be long, across the last candidate and a clip paired with it, and to an indel that slides back.
static_assert(kMaxIndelLength + (2 * kMaxOwned) + kMaxCandidateSpan + kMaxIndelLength + kMaxRepeatLength <= kReadHalo);
static_assert(kReadHalo + kMaxReadSpan + kMaxReadLength + kMaxRepeatLength <= kReferenceHalo);

/// The candidates that may overlap `range`.
std::span<const Candidate> near(std::span<const Candidate> candidates, Range range) {
  const auto start = [](const Candidate& candidate) { return candidate.span.begin; };
  return {std::ranges::lower_bound(candidates, range.begin - kMaxCandidateSpan, {}, start),
          std::ranges::lower_bound(candidates, range.end, {}, start)};
}

/// Chooses the position to cut before: inside the fewest candidates, then the furthest from any, then the first. `cell`
/// has at most kGridCell bases.
int quietest_point(std::span<const Candidate> stretch, Range cell) {
  const std::span<const Candidate> candidates = near(stretch, cell.padded(kJoinDistance));
  std::array<int, kGridCell> cut_through{};
  std::array<int, kGridCell> distances{};
  distances.fill(kJoinDistance);
  for (const Candidate& candidate : candidates) {
    const Range span = candidate.span.shifted(-cell.begin);
    const Range touched = span.padded(kJoinDistance).within({0, cell.length()});
    for (int pos = touched.begin; pos < touched.end; ++pos) {
      const int outside = std::max(span.begin - pos, pos - span.end);
      cut_through[pos] += outside < 0 ? 1 : 0;
      distances[pos] = std::min(distances[pos], outside);
    }
  }
  int best = 0;
  for (int pos = 1; pos < cell.length(); ++pos) {
    if (std::pair(cut_through[pos], -distances[pos]) < std::pair(cut_through[best], -distances[best])) best = pos;
  }
  return cell.begin + best;
}

Window shape_window(std::span<const Candidate> stretch, Range owned, Range contig) {
  Window window;
  window.owned = owned;
  window.core = owned;
  Range active{owned.end, owned.begin};
  bool clipped = false;
  int deletion = 0;
  Range clips = active;
  for (const Candidate& candidate : near(stretch, owned)) {
    if (!candidate.span.overlaps(owned)) continue;
    active = active.hull(candidate.span.within(owned.padded(kMaxOverhang)));
    clipped = clipped || candidate.is_clip;
    if (candidate.is_clip) {
      window.clipped_reads = std::max(window.clipped_reads, candidate.support);
      const int pos = std::clamp(candidate.allele.pos, owned.begin - kMaxOverhang, owned.end + kMaxOverhang);
      clips =
          clips.hull(Range{pos, pos}.padded(std::clamp(candidate.clip_length, kClipPadding.begin, kClipPadding.end)));
    }
    if (candidate.allele.is_deletion()) deletion = std::max(deletion, candidate.allele.length());
  }
  // Two cuts may fall in one gap between candidates, and leave nothing between them.
  if (active.empty()) return window;
  if (clipped) deletion = std::max(deletion, std::min(active.length(), kMaxIndelLength));
  window.core = owned.hull(active).within(contig);
  window.span = active.padded(kPadding).hull(clips).hull(owned).within(contig);
  window.ref = window.span.padded(kWindowFlank + deletion).within(contig);
  return window;
}

std::vector<const Candidate*> alleles_in(std::span<const Candidate> candidates, Range span) {
  std::vector<const Candidate*> inside;
  for (const Candidate& candidate : near(candidates, span)) {
    const Range allele{candidate.allele.anchor(), candidate.allele.end()};
    if (!candidate.is_clip && span.hull(allele) == span) inside.push_back(&candidate);
  }
  return inside;
}

/// If the window's span has too many alleles, those that it owns are preferred, and then the best supported.
void add_seeds(std::vector<const Candidate*> inside, Window& window, WindowPlan& plan) {
  window.seeds_capped = size_of(inside) > kMaxSeeds;
  if (window.seeds_capped) {
    std::ranges::stable_sort(inside, std::greater(), [&](const Candidate* candidate) {
      return std::pair(candidate->span.overlaps(window.owned), candidate->support);
    });
    inside.resize(kMaxSeeds);
  }
  window.seeds = {static_cast<u32>(plan.seeds.size()), static_cast<u32>(inside.size())};
  for (const Candidate* candidate : inside) plan.seeds.push_back(candidate->allele.shifted(-window.ref.begin));
}

struct CandidateStretch {
  std::span<const Candidate> all;
  std::span<const Candidate> members;
  const Segment* segment;
  int segment_index;
  Range contig;
};

/// Adds the window for `owned`. It is split in two if its seeds would leave little room for assembled events.
void add_windows(const CandidateStretch& stretch, Range owned, WindowPlan& plan) {
  constexpr int kCrowded = 40;
  constexpr int kShortestToHalve = 120;
  if (owned.empty() || !stretch.segment->wants({owned.begin, owned.end + kMaxIndelLength})) return;
  Window window = shape_window(stretch.members, owned, stretch.contig);
  if (window.span.empty()) return;
  std::vector<const Candidate*> alleles = alleles_in(stretch.all, window.span);
  if (size_of(alleles) > kCrowded && owned.length() >= kShortestToHalve) {
    const int cut = quietest_point(stretch.members, owned.padded(-owned.length() / 3));
    add_windows(stretch, {owned.begin, cut}, plan);
    add_windows(stretch, {cut, owned.end}, plan);
    return;
  }
  window.segment = stretch.segment_index;
  add_seeds(std::move(alleles), window, plan);
  plan.windows.push_back(window);
}

}  // namespace

void append_windows(std::span<const Candidate> candidates, const Segment& segment, int segment_index, int contig_length,
                    WindowPlan& plan) {
  const Range contig{0, contig_length};
  for (std::size_t first = 0, last = 0; first < candidates.size(); first = last) {
    Range active = candidates[first].span;
    for (; last < candidates.size() && candidates[last].span.begin < active.end + kJoinDistance; ++last) {
      active = active.hull(candidates[last].span);
    }
    const std::span<const Candidate> stretch = candidates.subspan(first, last - first);
    int begin = active.begin - (kJoinDistance / 2);
    const auto cut_at = [&](int end) {
      const Range owned = Range{std::exchange(begin, end), end}.within(contig);
      add_windows({candidates, stretch, &segment, segment_index, contig}, owned, plan);
    };
    if (active.length() > 2 * kGridCell) {
      for (int cell = (active.begin + kGridCell - 1) / kGridCell; (cell + 1) * kGridCell <= active.end; ++cell) {
        cut_at(quietest_point(stretch, {cell * kGridCell, (cell + 1) * kGridCell}));
      }
    }
    cut_at(active.end + (kJoinDistance / 2));
  }
}

}  // namespace plait::stages
