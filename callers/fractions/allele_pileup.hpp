#pragma once
// Finds and counts alleles at low fractions on the device. It uses every read, where a window keeps 200 fragments.

#include "callers/fractions/allele_counts.hpp"
#include "callers/reads/mates.hpp"
#include "callers/stages/evidence.hpp"

namespace plait::fractions {

inline constexpr u32 kMinAlleleReads = 3;
/// An allele is counted from this share of the wanted fraction, which leaves room for chance and for unusable reads.
inline constexpr double kSearchedShare = 1.0 / 3;
/// Aligners clip a mismatch, and hide an indel, that is nearer than this to a read's end.
inline constexpr int kSnpFlank = 5;
inline constexpr int kIndelFlank = 12;
/// A read is near its end within this many further bases.
inline constexpr int kNearEnd = 15;

enum class Shown : u8 { kNothing, kRef, kAlt, kOther };

PLAIT_HD inline Shown snp_shown(const Read& read, const Event& snp, RefView ref) {
  Shown shown = Shown::kOther;
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    if (piece.kind != reads::CigarKind::kAligned || !piece.positions().contains(snp.pos)) return;
    const int offset = snp.pos - piece.pos + piece.offset;
    if (read.bases[offset] == ref[snp.pos]) shown = Shown::kRef;
    if (read.bases[offset] == snp.alt_base(0)) shown = Shown::kAlt;
    if (read.bases[offset] == kN || read.quals[offset] < model::kMinCountedQuality) shown = Shown::kNothing;
  });
  return shown;
}

/// `span` is the indel with the repeat that it can slide in. The read's alignment covers it.
PLAIT_HD inline Shown indel_shown(const Read& read, const Event& indel, Range span, RefView ref) {
  if (read.quals[reads::offset_at(read, span.begin - 1)] < model::kMinCountedQuality ||
      read.quals[reads::offset_at(read, span.end)] < model::kMinCountedQuality)
    return Shown::kNothing;
  Shown shown = Shown::kRef;
  reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
    if (piece.is_placed() || !piece.positions().padded(1).overlaps(span.padded(1))) return;
    Event gap;
    shown = shown == Shown::kRef && reads::event_of_gap(read, piece, ref, gap) && gap == indel ? Shown::kAlt
                                                                                               : Shown::kOther;
  });
  return shown;
}

struct ReadAtAllele {
  Shown shown = Shown::kNothing;
  bool is_near_end = false;
};

/// A read must reach as many of its own bases past an indel with either allele, so that neither is favoured.
PLAIT_HD inline ReadAtAllele read_at_allele(const Read& read, Range aligned, const Event& allele, RefView ref) {
  const Range span{allele.pos, ref.origin + rightmost_end(allele.shifted(-ref.origin), ref.bases)};
  const int flank = allele.is_snp() ? kSnpFlank : kIndelFlank;
  // No read reaches past the end of a linear contig.
  const int left = aligned.begin == 0 && allele.is_snp() ? flank + kNearEnd : span.begin - aligned.begin;
  const int right = aligned.end == ref.range().end && allele.is_snp() ? flank + kNearEnd : aligned.end - span.end;
  if (min_of(left, right) < flank) return {};
  if (allele.is_snp()) return {snp_shown(read, allele, ref), min_of(left, right) < flank + kNearEnd};
  const Shown shown = indel_shown(read, allele, span, ref);
  const int room = min_of(left, right - (shown == Shown::kAlt ? allele.ref_length : allele.alt_length));
  return room < flank ? ReadAtAllele() : ReadAtAllele{shown, room < flank + kNearEnd};
}

/// Whether the read is an unmarked PCR duplicate: another pair with the same ends has a lower hash of its name. Many
/// such pairs are an amplicon, and are all kept.
PLAIT_HD inline bool is_unmarked_duplicate(const reads::TileReads& tile, const reads::ReadHead& head) {
  constexpr u32 kMostReadsAtOneStart = 512;
  constexpr int kMostCopies = 8;
  if ((head.flags & flag::kPaired) == 0 || head.template_length == 0) return false;
  const u32 first = tile.first_from(head.segment, head.pos);
  const u32 last = tile.first_from(head.segment, head.pos + 1);
  if (last - first > kMostReadsAtOneStart) return false;
  int copies = 0;
  bool has_earlier = false;
  for (const reads::ReadHead& other : tile.heads.subspan(first, last - first)) {
    if (other.template_length != head.template_length || other.library != head.library) continue;
    ++copies;
    has_earlier = has_earlier || other.name_hash < head.name_hash;
  }
  return has_earlier && copies <= kMostCopies;
}

PLAIT_HD inline void add_read_to_allele(const Read& read, ReadAtAllele at, bool counts_as_fragment,
                                        AlleleCounts& counts) {
  const auto count_in = [&](Support& support) {
    int& decided = at.shown == Shown::kAlt ? support.alt : support.ref;
    atomic_add(at.shown == Shown::kOther ? support.other : decided, 1);
  };
  const auto add_to = [&](Stratum stratum) { count_in(counts.reads[static_cast<int>(stratum)]); };
  const bool is_second = read.has(flag::kPaired) && !read.has(flag::kFirstOfPair);
  add_to(read.has(flag::kReverse) ? Stratum::kReverse : Stratum::kForward);
  add_to(read.has(flag::kReverse) == is_second ? Stratum::kFirstIsForward : Stratum::kFirstIsReverse);
  if (!at.is_near_end) add_to(Stratum::kAwayFromEnds);
  if (!counts_as_fragment) return;
  count_in(counts.fragments);
  if (at.shown != Shown::kOther)
    atomic_add(at.shown == Shown::kAlt ? counts.alt_mapq_squares : counts.ref_mapq_squares, u64{read.mapq} * read.mapq);
}

PLAIT_HD inline void add_read_to_alleles(const reads::TileReads& tile, u32 number, const CountRequest& request,
                                         AlleleCounts* counts) {
  /// A long read's piece takes the alleles from this far into it, so that it has the bases before them.
  constexpr int kLead = kIndelFlank + kNearEnd;
  const reads::ReadHead& head = tile.heads[number];
  const Read read = tile.through(number, head.reach.end + (2 * (kLead + kMaxIndelLength)) + kMaxRepeatLength);
  const RefView ref = tile.ref_of(head.segment);
  const Range aligned = reads::positions_of(read, read.kept, false).within(ref.range());
  const auto first_from = [&](int pos) {
    return partition_point(whole(request.alleles), [&](u32 i) {
      const SeenAllele& allele = request.alleles[i];
      return allele.segment != head.segment ? allele.segment < head.segment : allele.event.pos < pos;
    });
  };
  const u32 first = first_from(aligned.begin + (head.continues ? kLead : 0));
  const u32 last = first_from(min_of(aligned.end, head.is_long ? head.reach.end + kLead : aligned.end));
  if (first >= last || (read.has(flag::kSupplementary) && !read.is_long)) return;
  if (request.merge_duplicates && request.designs[head.library] != model::Design::kFixedEnds &&
      is_unmarked_duplicate(tile, head))
    return;
  // Where mates overlap, the right one stands for the fragment from where it can show an allele.
  const int mate = reads::mate_start(read, aligned);
  for (u32 index = first; index < last; ++index) {
    const Event& allele = request.alleles[index].event;
    const ReadAtAllele at = read_at_allele(read, aligned, allele, ref);
    const int flank = allele.is_snp() ? kSnpFlank : kIndelFlank;
    if (at.shown != Shown::kNothing) add_read_to_allele(read, at, allele.pos < mate + flank, counts[index]);
  }
}

/// `request` is in the executor's memory, and the result is scratch.
template <StepExecutor Executor>
std::span<const AlleleCounts> count_seen_alleles(Executor& executor, const reads::TileReads& tile,
                                                 CountRequest request) {
  const std::span<AlleleCounts> counts = executor.zero(executor.template scratch<AlleleCounts>(request.alleles.size()));
  executor.each(tile.heads.size(),
                [=] PLAIT_STEP(u32 read) { add_read_to_alleles(tile, read, request, counts.data()); });
  return counts;
}

template <StepExecutor Executor>
void take_frequent_alleles(Executor& executor, const reads::TileReads& tile, std::span<const SegmentSearch> searches,
                           std::span<const stages::Observation> sorted, Collector<SeenAllele> take) {
  executor.each(sorted.size(), [=] PLAIT_STEP(u32 first) {
    const stages::Observation seen = sorted[first];
    if ((first > 0 && sorted[first - 1].key == seen.key) || seen.kind() == stages::ObservationKind::kClip) return;
    u32 count = 1;
    while (first + count < sorted.size() && sorted[first + count].key == seen.key) ++count;
    const int segment = tile.heads[seen.read].segment;
    const SegmentSearch search = searches[segment];
    if (count < kMinAlleleReads || search.min_fraction == 0) return;
    const Event allele = stages::allele_of(tile, seen, segment);
    const auto most_depth = static_cast<i64>(count / (kSearchedShare * search.min_fraction));
    if (search.range.contains(allele.pos) && !stages::is_deeper(tile, segment, allele.pos, most_depth))
      take({segment, allele});
  });
}

/// `searches` has one for each segment, in the executor's memory. The result is scratch, and in any order.
template <StepExecutor Executor>
std::span<const SeenAllele> find_seen_alleles(Executor& executor, const reads::TileReads& tile,
                                              std::span<const SegmentSearch> searches) {
  const std::span<const stages::Observation> sorted = stages::find_observations(executor, tile, {});
  return collect<SeenAllele>(executor, sorted.size() / 16,
                             [&](auto take) { take_frequent_alleles(executor, tile, searches, sorted, take); });
}

}  // namespace plait::fractions
