#pragma once

#include <array>

#include "plait/detail/base/bases.hpp"
#include "plait/detail/base/limits.hpp"

namespace plait {

/// One difference from the reference: a SNP, a deletion, or an insertion before `pos`. Unlike a VCF allele it has no
/// anchor base. `pos` is an index into the reference sequence that is passed along with it.
struct Event {
  int pos = 0;
  u16 ref_length = 0;
  u16 alt_length = 0;
  std::array<u64, (kMaxIndelLength + 31) / 32> alt{};  ///< two bits a base; unused bits are 0

  PLAIT_HD static Event snp(int pos, u8 base) { return {pos, 1, 1, {base}}; }
  PLAIT_HD static Event deletion(int pos, int length) { return {pos, static_cast<u16>(length), 0, {}}; }

  /// `base_at(i)` gives the inserted bases, none of them kN.
  template <class BaseAt>
  PLAIT_HD static Event insertion(int pos, int length, BaseAt base_at) {
    Event event{pos, 0, static_cast<u16>(length), {}};
    for (int i = 0; i < length; ++i) event.alt[i / 32] |= u64{base_at(i)} << (2 * (i % 32));
    return event;
  }

  [[nodiscard]] PLAIT_HD bool is_snp() const { return ref_length == alt_length; }
  [[nodiscard]] PLAIT_HD bool is_deletion() const { return alt_length == 0; }
  [[nodiscard]] PLAIT_HD int end() const { return pos + ref_length; }
  [[nodiscard]] PLAIT_HD int length() const { return max_of(ref_length, alt_length); }
  [[nodiscard]] PLAIT_HD u8 alt_base(int i) const { return (alt[i / 32] >> (2 * (i % 32))) & 3; }

  /// Where its VCF record starts: an indel takes the base before it, unless there is none.
  [[nodiscard]] PLAIT_HD int anchor() const { return is_snp() || pos == 0 ? pos : pos - 1; }

  [[nodiscard]] PLAIT_HD Event shifted(int by) const { return {pos + by, ref_length, alt_length, alt}; }
};

/// A total order by position; at one position an insertion comes first, as it does along a haplotype.
PLAIT_HD inline bool operator<(const Event& a, const Event& b) {
  if (a.pos != b.pos) return a.pos < b.pos;
  if (a.ref_length != b.ref_length) return a.ref_length < b.ref_length;
  if (a.alt_length != b.alt_length) return a.alt_length < b.alt_length;
  for (int word = 0; word * 32 < a.alt_length; ++word) {
    if (a.alt[word] != b.alt[word]) return a.alt[word] < b.alt[word];
  }
  return false;
}

PLAIT_HD inline bool operator==(const Event& a, const Event& b) { return !(a < b) && !(b < a); }

/// Base `i` of the inserted or deleted sequence.
PLAIT_HD inline u8 indel_base(const Event& indel, Bases ref, int i) {
  return indel.is_deletion() ? ref[indel.pos + i] : indel.alt_base(i);
}

/// Moves an indel to its leftmost representation. False if that is more than kMaxRepeatLength away.
PLAIT_HD inline bool left_align(Event& event, Bases ref) {
  if (event.is_snp()) return true;
  const int length = event.length();
  int shift = 0;
  // NOLINTNEXTLINE(clang-analyzer-core.DivideZero): an indel has a length
  while (shift < event.pos && ref[event.pos - 1 - shift] == indel_base(event, ref, length - 1 - (shift % length))) {
    if (++shift > kMaxRepeatLength) return false;
  }
  if (event.is_deletion()) {
    event.pos -= shift;
  } else if (shift > 0) {
    const int turn = length - (shift % length);
    event = Event::insertion(event.pos - shift, length, [&](int i) { return event.alt_base((i + turn) % length); });
  }
  return true;
}

/// The end of the rightmost representation, at most kMaxRepeatLength on. A read must span it to tell the alleles apart.
PLAIT_HD inline int rightmost_end(const Event& event, Bases ref) {
  if (event.is_snp()) return event.end();
  const int room = min_of(kMaxRepeatLength, size_of(ref) - event.end());
  int shift = 0;
  while (shift < room && ref[event.end() + shift] == indel_base(event, ref, shift % event.length())) ++shift;
  return event.end() + shift;
}

/// Whether the REF of the event's VCF record would be free of N.
PLAIT_HD inline bool has_known_reference(const Event& event, Bases ref) {
  const int end = !event.is_snp() && event.pos == 0 ? event.end() + 1 : event.end();
  if (end > size_of(ref)) return false;
  for (int pos = event.anchor(); pos < end; ++pos) {
    if (ref[pos] == kN) return false;
  }
  return true;
}

/// Whether one haplotype can carry both events, for `first < second`, and still be written as normalised records.
PLAIT_HD inline bool can_follow(const Event& first, const Event& second, Bases ref) {
  if (second.is_snp()) return first.end() <= second.pos;
  if (first.is_snp() && first.end() == second.pos) {
    // If the SNP turns the anchor into the last deleted base, the two equal a plain deletion one base to the left.
    return !second.is_deletion() || first.alt_base(0) != ref[second.end() - 1];
  }
  return first.end() < second.pos;
}

/// Calls `emit(base)` for each base of a haplotype over `range`. `haplotype` is a bit mask of the sorted `events`.
template <class Emit>
PLAIT_HD void apply_events(Bases ref, Range range, std::span<const Event> events, u64 haplotype, Emit emit) {
  int pos = range.begin;
  for (int e = 0; e < size_of(events); ++e) {
    if (!has_bit(haplotype, e)) continue;
    for (; pos < events[e].pos; ++pos) emit(ref[pos]);
    for (int i = 0; i < events[e].alt_length; ++i) emit(events[e].alt_base(i));
    pos = events[e].end();
  }
  for (; pos < range.end; ++pos) emit(ref[pos]);
}

PLAIT_HD inline int haplotype_length(int ref_length, std::span<const Event> events, u64 haplotype) {
  for (int e = 0; e < size_of(events); ++e) {
    if (has_bit(haplotype, e)) ref_length += events[e].alt_length - events[e].ref_length;
  }
  return ref_length;
}

}  // namespace plait
