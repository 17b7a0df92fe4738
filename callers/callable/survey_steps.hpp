#pragma once
// Counts depth as mosdepth does, and gives each base a state, on the device. Only sums and runs of bases go to the
// host.

#include "callers/callable/survey.hpp"
#include "callers/reads/mates.hpp"
#include "callers/reads/tile_reads.hpp"

namespace plait::callable {

/// The fragments with an aligned base at a position.
struct Coverage {
  int kept = 0;
  int doubtful = 0;  ///< those of them whose MAPQ is not trusted
  int dropped = 0;   ///< those that the filter dropped for their MAPQ

  friend PLAIT_HD Coverage operator+(Coverage a, Coverage b) {
    return {a.kept + b.kept, a.doubtful + b.doubtful, a.dropped + b.dropped};
  }
};

PLAIT_HD inline BaseState state_of(u8 base, Coverage coverage, const RefConfidenceCounts& counts,
                                   gvcf::AltCopiesCost one_copy, int max_depth) {
  // One fragment gives a haploid base a high GQ, and would not give a call.
  constexpr int kLeastAgreeing = 2;
  if (base == kN) return BaseState::kRefN;
  if (coverage.kept > max_depth) return BaseState::kExcessDepth;
  if (counts.agree >= kLeastAgreeing && one_copy.quality(counts) >= kCallableQuality) return BaseState::kCallable;
  const int all = max_of(coverage.kept, counts.depth) + coverage.dropped;
  if (all == 0) return BaseState::kNoReads;
  if (2 * (coverage.doubtful + coverage.dropped) >= all) return BaseState::kLowMapq;
  const RefConfidenceCounts if_all_agreed{counts.depth, counts.agree + counts.against, 0, 0};
  const bool is_contradicted = counts.against > 1 && one_copy.quality(if_all_agreed) >= kCallableQuality;
  return is_contradicted ? BaseState::kUnresolved : BaseState::kLowDepth;
}

/// Adds reads to the coverage, as differences from the position before, and to their libraries' counts.
struct CoverageCounter {
  std::span<const SurveyPiece> pieces;
  Range range;
  Coverage* steps;  ///< along `range`, and one more
  LibraryCounts* libraries;
  int first_library;

  /// The bases of the pieces that lie before `pos`.
  [[nodiscard]] PLAIT_HD int bases_before(int pos) const {
    const u32 after = partition_point(whole(pieces), [&](u32 i) { return pieces[i].range.begin < pos; });
    if (after == 0) return 0;
    const SurveyPiece& piece = pieces[after - 1];
    return piece.bases_before + min_of(pos, piece.range.end) - piece.range.begin;
  }

  [[nodiscard]] PLAIT_HD int bases_in(Range part) const {
    part = part.within(range);
    if (part.empty()) return 0;
    const SurveyPiece& last = pieces[pieces.size() - 1];
    const bool has_gaps = last.bases_before != last.range.begin - range.begin;
    return has_gaps ? bases_before(part.end) - bases_before(part.begin) : part.length();
  }

  PLAIT_HD void add(Range part, int Coverage::* field) const {
    part = part.within(range).shifted(-range.begin);
    if (part.empty()) return;
    atomic_add(steps[part.begin].*field, 1);
    atomic_add(steps[part.end].*field, -1);
  }

  [[nodiscard]] PLAIT_HD LibraryCounts& counts_of(int library, u32 index) const {
    return libraries[((library - first_library) * kLibraryCopies) + (index % kLibraryCopies)];
  }

  // Where the reads of a proper pair overlap, only the right one counts.
  PLAIT_HD void observe(const Read& read, u32 index) const {
    const int end = read.has(flag::kProperPair) ? reads::mate_start(read, {read.pos, range.end}) : range.end;
    u64 bases = 0;
    reads::each_cigar_segment(read, [&](const reads::CigarSegment& segment) {
      if (segment.kind != reads::CigarKind::kAligned) return;
      const Range part = segment.positions().within({range.begin, end});
      add(part, &Coverage::kept);
      if (read.mapq < kTrustedMappingQuality) add(part, &Coverage::doubtful);
      bases += bases_in(part);
    });
    LibraryCounts& counts = counts_of(read.library, index);
    atomic_add(counts.bases, bases);
    if (!read.is_later_piece && bases_in({read.pos, read.pos + 1}) > 0) atomic_add(counts.reads, 1);
  }

  PLAIT_HD void observe(const reads::DroppedRead& read, u32 index) const {
    if (!read.is_duplicate) add(read.span, &Coverage::dropped);
    if (bases_in({read.span.begin, read.span.begin + 1}) == 0) return;
    LibraryCounts& counts = counts_of(read.library, index);
    atomic_add(counts.reads, 1);
    if (read.is_duplicate) atomic_add(counts.duplicates, 1);
  }
};

/// Gives the bases of a piece their states, and counts their depths.
struct PieceSurveyor {
  RefView ref;
  int origin;  ///< of the next three
  const Coverage* coverage;
  const RefConfidenceCounts* counts;
  BaseState* states;
  std::span<u32> histogram;
  int max_depth;

  template <int kWidth>
  PLAIT_HD void set_states(const SurveyPiece& piece, Team<kWidth> team) const {
    team.each(piece.range.shifted(-origin), [&](int at) {
      states[at] = state_of(ref[origin + at], coverage[at], counts[at], piece.one_copy, max_depth);
    });
  }

  /// Returns the number of runs of one state.
  PLAIT_HD u32 survey(const SurveyPiece& piece, PieceDepth& depths) const {
    const Range part = piece.range.shifted(-origin);
    PieceDepth found{0, coverage[part.begin].kept, 0};
    for (int at = part.begin; at < part.end;) {
      const int depth = coverage[at].kept;
      const int first = at;
      while (at < part.end && coverage[at].kept == depth) ++at;
      atomic_add(histogram[min_of(depth, size_of(histogram) - 1)], at - first);
      found = {found.sum + (static_cast<u64>(depth) * (at - first)), min_of(found.min, depth),
               max_of(found.max, depth)};
    }
    depths = found;
    u32 runs = 1;
    for (int at = part.begin + 1; at < part.end; ++at) runs += states[at] != states[at - 1] ? 1 : 0;
    return runs;
  }

  PLAIT_HD void write_runs(Range range, StateRun* runs) const {
    for (int pos = range.begin; pos < range.end; ++runs) {
      const int first = pos;
      while (pos < range.end && states[pos - origin] == states[first - origin]) ++pos;
      *runs = {{first, pos}, states[first - origin]};
    }
  }
};

/// `segment` is the host's copy of the request's, and `counts` lie along its pieces. The result is scratch.
template <StepExecutor Executor>
Survey survey_segment(Executor& executor, const reads::TileReads& tile, reads::LoadedSegment segment,
                      std::span<const RefConfidenceCounts> counts, const SurveyRequest& request) {
  const std::span<const SurveyPiece> pieces = executor.upload_scratch(request.pieces);
  const Range range = request.pieces.front().range.hull(request.pieces.back().range);
  const std::span<Coverage> steps = executor.zero(executor.template scratch<Coverage>(range.length() + 1));
  const std::span<LibraryCounts> libraries =
      executor.zero(executor.template scratch<LibraryCounts>(std::size_t{kLibraryCopies} * request.libraries.length()));
  const CoverageCounter counter{pieces, range, steps.data(), libraries.data(), request.libraries.begin};
  executor.each(segment.reads.count,
                [=] PLAIT_STEP(u32 index) { counter.observe(tile[segment.reads.first + index], index); });
  const int wanted_segment = request.segment;
  const int wanted_sample = request.sample;
  executor.each(tile.dropped.size(), [=] PLAIT_STEP(u32 index) {
    const reads::DroppedRead read = tile.dropped[index];
    if (read.segment == wanted_segment && read.sample == wanted_sample) counter.observe(read, index);
  });
  executor.scan(steps);

  const PieceSurveyor surveyor{
      {segment.ref.of(tile.ref), segment.origin},
      range.begin,
      steps.data() + 1,
      counts.data(),
      executor.template scratch<BaseState>(range.length()).data(),
      executor.zero(executor.template scratch<u32>(std::min<u32>(segment.reads.count, kMaxHistogramDepth) + 1)),
      request.max_depth};
  const std::span<PieceDepth> depths = executor.template scratch<PieceDepth>(pieces.size());
  const std::span<u32> firsts = executor.template scratch<u32>(pieces.size() + 1);
  using StepTeam = Executor::Team;
  executor.each_team(pieces.size(),
                     [=] PLAIT_STEP(u32 index, StepTeam team) { surveyor.set_states(pieces[index], team); });
  executor.each(pieces.size(),
                [=] PLAIT_STEP(u32 index) { firsts[index] = surveyor.survey(pieces[index], depths[index]); });
  const std::span<StateRun> runs = executor.template scratch<StateRun>(scan_to_total(executor, firsts));
  executor.each(pieces.size(),
                [=] PLAIT_STEP(u32 index) { surveyor.write_runs(pieces[index].range, &runs[firsts[index]]); });
  return {depths, runs, surveyor.histogram, libraries};
}

}  // namespace plait::callable
