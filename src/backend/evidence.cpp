#include "src/backend/evidence.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "callers/repeats.hpp"
#include "src/reads/differences.hpp"

namespace plait {
namespace {

/// A repeat of this length that touches a candidate belongs to it, as far as kRepeatReach.
constexpr int kMinRepeatLength = 8;
constexpr int kRepeatReach = kMaxRepeatLength / 2;
/// The event behind a clip may start this far from it.
constexpr int kClipReach = 24;
static_assert(kMaxIndelLength + kMaxRepeatLength + (2 * (kRepeatReach + kClipReach)) <= kMaxCandidateSpan);

enum class Kind : u8 { kMismatch, kGap, kClip };

/// 24 bits of position, 2 of kind, and 38 that tell alleles apart.
u64 make_key(int pos, Kind kind, u64 allele) {
  return (static_cast<u64>(pos) << 40) | (static_cast<u64>(kind) << 38) | (allele & (bit(38) - 1));
}
int position_of(u64 key) { return static_cast<int>(key >> 40); }
Kind kind_of(u64 key) { return static_cast<Kind>((key >> 38) & 3); }

u64 fingerprint(const Event& gap) {
  u64 hash = mix((u64{gap.ref_length} << 16) | gap.alt_length);
  for (int word = 0; word * 32 < gap.alt_length; ++word) hash = mix(hash ^ gap.alt[word]);
  return hash;
}

Range with_repeats(Range range, RefView ref) {
  const Range around = range.padded(kRepeatReach).within(ref.range());
  Range grown = range;
  each_repeat(ref.of(around), [&](Range repeat, int /*period*/) {
    repeat = repeat.shifted(around.begin);
    if (repeat.length() >= kMinRepeatLength && repeat.padded(1).overlaps(range)) grown = grown.hull(repeat.padded(1));
  });
  return grown.within(ref.range());
}

/// Empty for a clip.
Event allele_of(u64 key, const Read& read, int block_index, RefView ref) {
  Event allele;
  allele.pos = ref.origin + position_of(key);
  if (kind_of(key) == Kind::kMismatch) allele = Event::snp(allele.pos, key & 3);
  if (kind_of(key) == Kind::kGap) {
    each_block(read, [&](const Block& block) {
      if (block_index-- == 0) event_of_gap(read, block, ref, allele);
    });
  }
  return allele;
}

Candidate candidate_of(Kind kind, const Event& allele, int support, RefView ref) {
  const int pos = allele.pos;
  Range range = Range{pos, pos}.padded(kClipReach);
  if (kind == Kind::kMismatch) range = {pos, pos + 1};
  if (kind == Kind::kGap)
    range = Range{pos, ref.origin + rightmost_end(allele.shifted(-ref.origin), ref.bases)}.padded(1);
  return {with_repeats(range, ref), allele, kind == Kind::kClip, support};
}

}  // namespace

std::span<const Candidate> EvidenceCounter::count(const ReadSet& reads, Extent own_reads, int contig, RefView ref,
                                                  int samples, std::span<const Event> given) {
  observations_.clear();
  depths_.assign((ref.bases.size() + 1) * samples, 0);
  for (u32 index = own_reads.first; index < own_reads.end(); ++index) observe(reads[index], index, ref);
  std::partial_sum(depths_.begin(), depths_.end(), depths_.begin());
  std::ranges::sort(observations_, [](const Observation& a, const Observation& b) {
    return a.key != b.key ? a.key < b.key : a.sample < b.sample;
  });

  candidates_.clear();
  for (auto first = observations_.begin(), last = first; first != observations_.end(); first = last) {
    while (last != observations_.end() && last->key == first->key) ++last;
    if (last - first == 1 && kind_of(first->key) != Kind::kGap && given.empty()) continue;
    const Event allele = allele_of(first->key, reads[first->read], first->block, ref);
    if (!is_supported({first, last}, allele, contig, ref) && !std::ranges::binary_search(given, allele, std::less()))
      continue;
    candidates_.push_back(candidate_of(kind_of(first->key), allele, static_cast<int>(last - first), ref));
  }
  add_given_indels(given, ref, samples);
  pair_clips();
  std::ranges::stable_sort(candidates_, {}, [](const Candidate& candidate) { return candidate.span.begin; });
  return candidates_;
}

void EvidenceCounter::observe(const Read& read, u32 index, RefView ref) {
  const Range covered = read.reach.within(ref.range()).shifted(-ref.origin);
  if (covered.empty()) return;
  int* depth_steps = &depths_[(ref.bases.size() + 1) * read.sample];
  ++depth_steps[covered.begin];
  --depth_steps[covered.end];

  u16 block_index = 0;
  const auto add = [&](int pos, Kind kind, u64 allele) {
    observations_.push_back({make_key(pos - ref.origin, kind, allele), index, read.sample, block_index});
  };
  each_block(read, [&](const Block& block) {
    if (block.kind == BlockKind::kAligned) {
      each_mismatch(read, block, ref, [&](int pos, u8 base) { add(pos, Kind::kMismatch, base); });
    } else if (block.kind == BlockKind::kClipped) {
      const int edge = block.offset == 0 ? block.positions().end : block.pos;
      if (ref.range().contains(edge) && is_trusted_clip(read, block)) add(edge, Kind::kClip, 0);
    } else if (Event gap; event_of_gap(read, block, ref, gap)) {
      add(gap.pos, Kind::kGap, fingerprint(gap));
    }
    ++block_index;
  });
}

bool EvidenceCounter::is_supported(std::span<const Observation> same, const Event& allele, int contig,
                                   RefView ref) const {
  const ReadRules rules = rules_.at_ploidy(ploidies_->highest(contig, {allele.pos, allele.pos + 1}));
  for (std::size_t first = 0, last = 0; first < same.size(); first = last) {
    while (last < same.size() && same[last].sample == same[first].sample) ++last;
    const auto reads = static_cast<int>(last - first);
    const int depth = depths_[((ref.bases.size() + 1) * same[first].sample) + position_of(same[first].key)];
    if (reads >= rules.reads_needed(depth, allele, ref)) return true;
  }
  return false;
}

void EvidenceCounter::add_given_indels(std::span<const Event> given, RefView ref, int samples) {
  if (given.empty()) return;
  std::set<Event> seen;
  for (const Candidate& candidate : candidates_) seen.insert(candidate.allele);
  for (const Event& event : given) {
    if (event.is_snp() || !seen.insert(event).second) continue;
    int depth = 0;
    for (int sample = 0; sample < samples; ++sample)
      depth += depths_[((ref.bases.size() + 1) * sample) + event.anchor() - ref.origin];
    if (depth > 0) candidates_.push_back(candidate_of(Kind::kGap, event, 0, ref));
  }
}

// Reads are clipped at both ends of a long deletion or duplication, and one window must hold the two.
void EvidenceCounter::pair_clips() {
  const Candidate* previous = nullptr;
  for (Candidate& candidate : candidates_) {
    if (!candidate.is_clip) continue;
    if (previous != nullptr && candidate.allele.pos - previous->allele.pos <= kMaxIndelLength) {
      candidate.span.begin = std::min(candidate.span.begin, previous->allele.pos);
    }
    previous = &candidate;
  }
}

}  // namespace plait
