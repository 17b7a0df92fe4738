#pragma once
// Finds a tile's candidates without a pileup. Each read emits its mismatches, gaps and soft clips as observations.
// Sorting brings those of one allele together, and each allele is then tested against reads::CandidateThreshold.

#include "callers/reads/differences.hpp"
#include "callers/reads/read_rules.hpp"
#include "callers/stages/candidates.hpp"

namespace plait::stages {

/// A repeat of this length that touches a candidate belongs to it, as far as kRepeatReach.
inline constexpr int kMinRepeatLength = 8;
inline constexpr int kRepeatReach = kMaxRepeatLength / 2;
/// The event behind a clip may start this far from it.
inline constexpr int kClipReach = 24;
static_assert(kMaxIndelLength + kMaxRepeatLength + (2 * (kRepeatReach + kClipReach)) <= kMaxCandidateSpan);

enum class ObservationKind : u8 { kMismatch, kGap, kClip };

/// One read's mismatch, gap or clip. Equal keys mean the same allele.
struct Observation {
  u64 key;  ///< from the top: 24 bits of index in the tile's reference, 2 of kind, and 38 that identify the allele
  u32 read;
  u16 piece;   ///< the index of its CIGAR segment
  u8 quality;  ///< of a mismatch's base

  [[nodiscard]] PLAIT_HD u32 place() const { return key >> 40; }
  [[nodiscard]] PLAIT_HD ObservationKind kind() const { return static_cast<ObservationKind>((key >> 38) & 3); }
};

static_assert(reads::kMaxTileReference == 1 << 24);

struct ByKey {
  static constexpr std::array kBits = {64};
  PLAIT_HD static std::array<u64, 1> key(const Observation& obs) { return {obs.key}; }
};

PLAIT_HD inline u64 fingerprint(const Event& gap) {
  u64 hash = mix((u64{gap.ref_length} << 16) | gap.alt_length);
  for (int word = 0; word * 32 < gap.alt_length; ++word) hash = mix(hash ^ gap.alt[word]);
  return hash;
}

PLAIT_HD inline void observe(const reads::TileReads& tile, u32 index, const Collector<Observation>& take) {
  const Read read = tile[index];
  const int segment = tile.heads[index].segment;
  const RefView ref = tile.ref_of(segment);
  if (read.reach.within(ref.range()).empty()) return;
  u16 piece_index = 0;
  const auto add = [&](int pos, ObservationKind kind, u64 allele, u8 quality = 0) {
    const u64 place = tile.segments[segment].ref.first + (pos - ref.origin);
    take({(place << 40) | (static_cast<u64>(kind) << 38) | (allele & (bit(38) - 1)), index, piece_index, quality});
  };
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    if (piece.kind == reads::CigarKind::kAligned) {
      reads::each_mismatch(read, piece, ref, [&](int pos, u8 base) {
        add(pos, ObservationKind::kMismatch, base, read.quals[piece.offset + pos - piece.pos]);
      });
    } else if (piece.kind == reads::CigarKind::kClipped) {
      const int edge = piece.offset == 0 ? piece.positions().end : piece.pos;
      if (ref.range().contains(edge) && reads::is_trusted_clip(read, piece)) add(edge, ObservationKind::kClip, 0);
    }
    // Errors give a long insertion another spelling in each long read. It opens a window as a clip does, for the graph.
    constexpr int kLongInsertion = 50;
    constexpr int kPlaceStep = 16;
    if (read.is_long && piece.kind == reads::CigarKind::kInsertion && piece.length >= kLongInsertion)
      add(max_of(ref.origin, piece.pos / kPlaceStep * kPlaceStep), ObservationKind::kClip, 0);
    if (Event gap; reads::indel_of_segment(read, piece, ref, gap))
      add(gap.pos, ObservationKind::kGap, fingerprint(gap));
    ++piece_index;
  });
}

PLAIT_HD inline reads::CigarSegment cigar_segment_of(const Read& read, const Observation& obs) {
  reads::CigarSegment found;
  int pieces_before = obs.piece;
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    if (pieces_before-- == 0) found = piece;
  });
  return found;
}

/// For a soft clip, the event is empty and has only a position.
PLAIT_HD inline Event allele_of(const reads::TileReads& tile, const Observation& obs, int segment) {
  const RefView ref = tile.ref_of(segment);
  Event allele;
  allele.pos = ref.origin + static_cast<int>(obs.place() - tile.segments[segment].ref.first);
  if (obs.kind() == ObservationKind::kMismatch) allele = Event::snp(allele.pos, obs.key & 3);
  if (obs.kind() == ObservationKind::kGap) {
    const Read read = tile[obs.read];
    reads::indel_of_segment(read, cigar_segment_of(read, obs), ref, allele);
  }
  return allele;
}

PLAIT_HD inline Candidate candidate_of(ObservationKind kind, const Event& allele, int support, RefView ref) {
  const int pos = allele.pos;
  Range range = Range{pos, pos}.padded(kClipReach);
  if (kind == ObservationKind::kMismatch) range = {pos, pos + 1};
  if (kind == ObservationKind::kGap)
    range = Range{pos, ref.origin + rightmost_end(allele.shifted(-ref.origin), ref.bases)}.padded(1);
  const Range around = range.padded(kRepeatReach).within(ref.range());
  Range grown = range;
  each_repeat(ref.of(around), [&](Range repeat, int /*period*/) {
    repeat = repeat.shifted(around.begin);
    if (repeat.length() >= kMinRepeatLength && repeat.padded(1).overlaps(range)) grown = grown.hull(repeat.padded(1));
  });
  return {grown.within(ref.range()), allele, kind == ObservationKind::kClip, support};
}

/// Whether more than `depth` reads cover `pos`. The nearest reads are tried first, so
/// the time depends on `depth` and not on the coverage.
PLAIT_HD inline bool is_deeper(const reads::TileReads& tile, int segment, int pos, i64 depth) {
  if (depth < 0) return true;
  const Extent in_segment = tile.segments[segment].reads;
  const auto is_one_too_many = [&](const reads::ReadHead& head) { return head.reach.contains(pos) && --depth < 0; };
  const u32 after = tile.first_from(segment, pos + 1);
  for (u32 read = after; read > in_segment.first && tile.heads[read - 1].pos + tile.reach_from_pos.end > pos; --read) {
    if (is_one_too_many(tile.heads[read - 1])) return true;
  }
  for (u32 read = after; read < in_segment.end() && tile.heads[read].pos + tile.reach_from_pos.begin <= pos; ++read) {
    if (is_one_too_many(tile.heads[read])) return true;
  }
  return false;
}

PLAIT_HD inline bool is_forced(std::span<const ForcedEvent> forced, int segment, const Event& allele) {
  const u32 index = partition_point(whole(forced), [&](u32 i) {
    return forced[i].segment != segment ? forced[i].segment < segment : forced[i].event < allele;
  });
  return index < forced.size() && forced[index].segment == segment && forced[index].event == allele;
}

/// The second longest matters because the graph keeps only k-mers that two reads have.
PLAIT_HD inline int second_longest_clip(const reads::TileReads& tile, std::span<const Observation> clips) {
  int longest = 0;
  int second = 0;
  for (const Observation& obs : clips) {
    const Read read = tile[obs.read];
    const int length = cigar_segment_of(read, obs).offsets().within(read.kept).length();
    second = max_of(second, min_of(longest, length));
    longest = max_of(longest, length);
  }
  return second;
}

/// Long reads have so many errors that a share of the depth would make most repeats candidates. Their observations of
/// an allele must also be as probable with one copy of it as with none. This is the greatest depth at which they are.
PLAIT_HD inline i64 max_depth_by_errors(const reads::TileReads& tile, const LibraryErrors& errors, const Event& allele,
                                        std::span<const Observation> seen, int ploidy) {
  constexpr int kPhredOfHalf = 3;
  /// With this, 18% of a diploid's reads are always enough.
  constexpr int kLeastWeight = 14;
  constexpr int kShortReadWeight = 1000;
  i64 weights = 0;
  for (int library = -1, gap = 0; const Observation& obs : seen) {
    const reads::ReadHead& head = tile.heads[obs.read];
    if (!head.is_long) {
      weights += kShortReadWeight;
      continue;
    }
    if (!allele.is_snp() && head.library != library)
      gap = errors.gap_phred(head.library, allele, tile.ref_of(head.segment));
    library = head.library;
    const int phred = allele.is_snp() ? errors.long_reads[library - errors.first_library]
                                            .substitution[model::LongReadPenalties::capped(obs.quality)]
                                      : gap;
    weights += max_of(kLeastWeight, phred - kPhredOfHalf);
  }
  return size_of(seen) + (weights * max_of(ploidy - 1, 1) / kPhredOfHalf);
}

/// Emits the allele of the first observation in `sorted`, if it is a candidate.
PLAIT_HD inline void test_allele(const reads::TileReads& tile, const EvidenceRequest& request,
                                 std::span<const Observation> sorted, const Collector<FoundCandidate>& take) {
  const Observation obs = sorted[0];
  u32 count = 1;
  while (count < sorted.size() && sorted[count].key == obs.key) ++count;
  if (count == 1 && obs.kind() == ObservationKind::kGap && tile.heads[obs.read].is_long) return;
  if (count == 1 && obs.kind() != ObservationKind::kGap && request.forced.empty()) return;
  // One read may be enough for a gap, but not for one that was inferred from a soft clip.
  if (count == 1 && obs.kind() == ObservationKind::kGap && cigar_segment_of(tile[obs.read], obs).is_placed()) return;
  const int segment = tile.heads[obs.read].segment;
  const Event allele = allele_of(tile, obs, segment);
  const u32 step =
      partition_point(whole(request.ploidies), [&](u32 i) { return request.ploidies[i].first <= obs.place(); });
  const int ploidy = request.ploidies[step - 1].ploidy;
  i64 depth = reads::CandidateThreshold(allele, tile.ref_of(segment), ploidy).max_depth_for(static_cast<int>(count));
  if (!request.errors.long_reads.empty())
    depth = min_of(depth, max_depth_by_errors(tile, request.errors, allele, sorted.first(count), ploidy));
  if (!is_forced(request.forced, segment, allele) && is_deeper(tile, segment, allele.pos, depth)) return;
  Candidate candidate = candidate_of(obs.kind(), allele, static_cast<int>(count), tile.ref_of(segment));
  if (candidate.is_clip) candidate.clip_length = second_longest_clip(tile, sorted.first(count));
  take({candidate, segment, obs.key});
}

/// Drops the mismatches, clips and gaps of long reads that are alone at their position. Most observations are such
/// errors.
template <StepExecutor Executor>
std::span<Observation> without_lone_errors(Executor& executor, const reads::TileReads& tile,
                                           std::span<const ForcedEvent> forced, std::span<const Observation> all) {
  const std::span<u32> weights = executor.zero(executor.template scratch<u32>(tile.ref.size()));
  executor.each(all.size(), [=] PLAIT_STEP(u32 i) {
    const bool may_be_enough = all[i].kind() == ObservationKind::kGap && !tile.heads[all[i].read].is_long;
    atomic_add(weights[all[i].place()], may_be_enough ? 2 : 1);
  });
  executor.each(forced.size(), [=] PLAIT_STEP(u32 i) {
    const reads::LoadedSegment& segment = tile.segments[forced[i].segment];
    if (forced[i].event.is_snp()) atomic_add(weights[segment.ref.first + (forced[i].event.pos - segment.origin)], 1);
  });
  const Collector<Observation> take{executor.template scratch<Observation>(all.size()),
                                    executor.zero(executor.template scratch<u32>(1)).data()};
  executor.each(all.size(), [=] PLAIT_STEP(u32 i) {
    if (weights[all[i].place()] > 1) take(all[i]);
  });
  return take.room.first(value_of(executor, *take.count));
}

template <StepExecutor Executor>
void observe_all(Executor& executor, const reads::TileReads& tile, Collector<Observation> take) {
  executor.each(tile.heads.size(), [=] PLAIT_STEP(u32 read) { observe(tile, read, take); });
}

template <StepExecutor Executor>
void test_all_alleles(Executor& executor, const reads::TileReads& tile, const EvidenceRequest& request,
                      std::span<const Observation> sorted, Collector<FoundCandidate> take) {
  executor.each(sorted.size(), [=] PLAIT_STEP(u32 i) {
    if (i == 0 || sorted[i - 1].key != sorted[i].key) test_allele(tile, request, sorted.subspan(i), take);
  });
  executor.each(request.forced.size(), [=] PLAIT_STEP(u32 i) {
    const ForcedEvent& forced = request.forced[i];
    if (!forced.event.is_snp() && is_deeper(tile, forced.segment, forced.event.anchor(), 0))
      take({candidate_of(ObservationKind::kGap, forced.event, 0, tile.ref_of(forced.segment)), forced.segment, i});
  });
}

/// Returns them sorted, in scratch memory, with a first guess of a few per read. `request` is in the executor's memory.
template <StepExecutor Executor>
std::span<const Observation> find_observations(Executor& executor, const reads::TileReads& tile,
                                               const EvidenceRequest& request) {
  const std::span<Observation> sorted =
      without_lone_errors(executor, tile, request.forced,
                          collect<Observation>(executor, (tile.has_long_reads ? 6 : 3) * tile.heads.size(),
                                               [&](auto take) { observe_all(executor, tile, take); }));
  executor.template sort<ByKey>(sorted);
  return sorted;
}

/// The result is in scratch memory. One candidate in 8 reads is only a first guess of its size.
template <StepExecutor Executor>
std::span<const FoundCandidate> select_candidates(Executor& executor, const reads::TileReads& tile,
                                                  const EvidenceRequest& request, std::span<const Observation> sorted) {
  return collect<FoundCandidate>(executor, (tile.heads.size() / 8) + request.forced.size(),
                                 [&](auto take) { test_all_alleles(executor, tile, request, sorted, take); });
}

}  // namespace plait::stages
