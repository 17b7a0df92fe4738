#pragma once

#include "plait/detail/base/bases.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::graph {

/// Up to 63 bases, two bits each, the last base lowest.
struct Kmer {
  u64 high = 0;
  u64 low = 0;
};

enum class Direction : u8 { kForward, kBackward };

/// The number of a read's first bases that equal the reference's, are known, and have `least_quality`, which is under
/// 128.
PLAIT_HD inline int count_matching(Bases bases, const u8* quals, int least_quality, Bases ref) {
  constexpr int kWord = sizeof(u64);
  constexpr u64 kEachByte = 0x0101010101010101;
  constexpr u64 kHighBits = 0x80 * kEachByte;
  const int most = min_of(size_of(bases), size_of(ref));
  for (int done = 0; done < most; done += kWord) {
    const u64 own = load_bytes(&bases[done], most - done);
    const u64 qualities = least_quality > 0 ? load_bytes(quals + done, most - done) : 0;
    // A byte that is at least `least_quality` keeps its high bit through the subtraction.
    const u64 poor = ~(((qualities | kHighBits) - (least_quality * kEachByte)) | qualities) & kHighBits;
    const u64 stops = (own ^ load_bytes(&ref[done], most - done)) | (own & (kN * kEachByte)) | poor;
    if (stops != 0) return min_of(most, done + (lowest_bit(stops) / 8));
  }
  return most;
}

/// The operations on k-mers of one length.
class KmerShape {
 public:
  PLAIT_HD explicit KmerShape(int k)
      : k_(k), high_mask_(k > 32 ? bit(2 * (k - 32)) - 1 : 0), low_mask_(k >= 32 ? ~u64{0} : bit(2 * k) - 1) {}

  [[nodiscard]] PLAIT_HD int k() const { return k_; }

  [[nodiscard]] PLAIT_HD Kmer append(Kmer kmer, u8 base) const {
    return {((kmer.high << 2) | (kmer.low >> 62)) & high_mask_, ((kmer.low << 2) | base) & low_mask_};
  }

  [[nodiscard]] PLAIT_HD Kmer prepend(Kmer kmer, u8 base) const {
    Kmer moved{kmer.high >> 2, (kmer.low >> 2) | (kmer.high << 62)};
    (k_ > 32 ? moved.high : moved.low) |= u64{base} << (2 * ((k_ - 1) % 32));
    return moved;
  }

  [[nodiscard]] PLAIT_HD Kmer step(Kmer kmer, Direction direction, u8 base) const {
    return direction == Direction::kForward ? append(kmer, base) : prepend(kmer, base);
  }

  /// The base that the last step in this direction added.
  [[nodiscard]] PLAIT_HD u8 end_base(Kmer kmer, Direction direction) const {
    if (direction == Direction::kForward) return kmer.low & 3;
    return ((k_ > 32 ? kmer.high : kmer.low) >> (2 * ((k_ - 1) % 32))) & 3;
  }

  /// The k-mer at `pos`, which must hold no kN.
  [[nodiscard]] PLAIT_HD Kmer at(Bases bases, int pos) const {
    Kmer kmer;
    constexpr int kWord = sizeof(u64);
    for (int done = 0; done < k_; done += kWord) {
      const int count = min_of(kWord, k_ - done);
      // Gathers two bits of each byte, the first byte highest.
      const u64 word = load_bytes(&bases[pos + done], size_of(bases) - pos - done) & 0x0303030303030303;
      const auto gathered = [](u32 four) { return (four * 0x40100401) >> 24; };
      const u32 bits = (gathered(static_cast<u32>(word)) << 8) | gathered(word >> 32);
      kmer = {(kmer.high << (2 * count)) | (kmer.low >> (64 - (2 * count))),
              (kmer.low << (2 * count)) | (bits >> (2 * (kWord - count)))};
    }
    return kmer;
  }

  /// 63 bits: the k-mer itself up to k = 31, and beyond that a fingerprint.
  [[nodiscard]] PLAIT_HD u64 key(Kmer kmer) const { return k_ <= 31 ? kmer.low : mix(kmer.low ^ mix(kmer.high)) >> 1; }

  /// Calls `visit(start, kmer)`, while it returns true, for each k-mer whose bases are known and have `least_quality`.
  /// If that is 0, `quals` is not read.
  template <class Visit>
  PLAIT_HD void scan(Bases bases, const u8* quals, int least_quality, Visit visit) const {
    constexpr int kWord = sizeof(u64);
    Kmer kmer;
    int run = 0;
    u64 next_bases = 0;
    u64 next_quals = 0;
    for (int i = 0; i < size_of(bases); ++i, next_bases >>= 8, next_quals >>= 8) {
      if (i % kWord == 0) {
        next_bases = load_bytes(&bases[i], size_of(bases) - i);
        if (least_quality > 0) next_quals = load_bytes(quals + i, size_of(bases) - i);
      }
      const auto base = static_cast<u8>(next_bases);
      run = base == kN || static_cast<u8>(next_quals) < least_quality ? 0 : run + 1;
      kmer = append(kmer, base & 3);
      if (run >= k_ && !visit(i + 1 - k_, kmer)) return;
    }
  }

 private:
  int k_;
  u64 high_mask_;
  u64 low_mask_;
};

}  // namespace plait::graph
