#pragma once

#include "plait/detail/base/bases.hpp"

namespace plait::graph {

/// Up to 63 bases, two bits each, the last base lowest.
struct Kmer {
  u64 high = 0;
  u64 low = 0;
};

enum class Direction : u8 { kForward, kBackward };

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

  /// The k-mer at `pos`, which must hold no kN.
  [[nodiscard]] PLAIT_HD Kmer at(Bases bases, int pos) const {
    Kmer kmer;
    for (int i = 0; i < k_; ++i) kmer = append(kmer, bases[pos + i]);
    return kmer;
  }

  /// 63 bits: the k-mer itself up to k = 31, and beyond that a fingerprint.
  [[nodiscard]] PLAIT_HD u64 key(Kmer kmer) const { return k_ <= 31 ? kmer.low : mix(kmer.low ^ mix(kmer.high)) >> 1; }

  /// Calls `visit(start, kmer)`, while it returns true, for each k-mer whose bases are known and `usable(index)`.
  template <class Usable, class Visit>
  PLAIT_HD void scan(Bases bases, Usable usable, Visit visit) const {
    Kmer kmer;
    int run = 0;
    for (int i = 0; i < size_of(bases); ++i) {
      if (bases[i] == kN || !usable(i)) {
        run = 0;
        continue;
      }
      kmer = append(kmer, bases[i]);
      if (++run >= k_ && !visit(i + 1 - k_, kmer)) return;
    }
  }

 private:
  int k_;
  u64 high_mask_;
  u64 low_mask_;
};

}  // namespace plait::graph
