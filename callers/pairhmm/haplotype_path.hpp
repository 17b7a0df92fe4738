#pragma once
// Haplotypes with a common prefix have bit-identical first columns in the pair-HMM. A group's haplotypes are therefore
// sorted, and each read makes one depth-first pass through their trie. It saves its column where the path will fork,
// and resumes from there after each haplotype's end.

#include "plait/detail/exec/executor.hpp"
#include "plait/detail/types/window_batch.hpp"

namespace plait::pairhmm {

/// The number of columns that can be saved. A path that would need more resumes further back.
inline constexpr int kSlots = 5;

/// One column of the path: its haplotype base, and whether to save, end a haplotype and resume after it, in that order.
struct Step {
  static constexpr u16 kBaseBits = 7;
  static constexpr int kSaveShift = 3;
  static constexpr u16 kEnd = 1 << 6;
  static constexpr int kResumeShift = 7;
  /// A pseudo-slot that holds the matrix's left border.
  static constexpr int kStart = kSlots;

  u16 bits;

  [[nodiscard]] PLAIT_HD u32 base() const { return bits & kBaseBits; }
  [[nodiscard]] PLAIT_HD bool is_plain() const { return bits <= kBaseBits; }
  /// The slot, or -1 for none.
  [[nodiscard]] PLAIT_HD int saves() const { return ((bits >> kSaveShift) & 7) - 1; }
  [[nodiscard]] PLAIT_HD bool ends_haplotype() const { return (bits & kEnd) != 0; }
  [[nodiscard]] PLAIT_HD int resumes() const { return (bits >> kResumeShift) - 1; }
};

PLAIT_HD inline int common_prefix(Bases a, Bases b) {
  const int shorter = min_of(size_of(a), size_of(b));
  int same = 0;
  while (same + 8 <= shorter && load_word(&a[same]) == load_word(&b[same])) same += 8;
  while (same < shorter && a[same] == b[same]) ++same;
  return same;
}

/// Writes the indices of the group's haplotypes in lexicographic order, which is the order in which the path ends them.
template <int kWidth>
PLAIT_HD void order_haplotypes(std::span<const Extent> haplotypes, Bases bases, u32* order, Team<kWidth> team) {
  team.each({0, size_of(haplotypes)}, [&](int index) {
    const Bases a = haplotypes[index].of(bases);
    int rank = 0;
    for (int other = 0; other < size_of(haplotypes); ++other) {
      const Bases b = haplotypes[other].of(bases);
      const int same = common_prefix(a, b);
      const int a_next = same < size_of(a) ? a[same] : -1;
      const int b_next = same < size_of(b) ? b[same] : -1;
      rank += b_next < a_next || (b_next == a_next && other < index) ? 1 : 0;
    }
    order[rank] = index;
  });
}

/// Writes the path at the end of `room`, which has a step for each base of the haplotypes and one more, and returns its
/// length. Its first step is no column of any haplotype, and only resumes at the start.
template <int kWidth>
PLAIT_HD int write_path(std::span<const Extent> haplotypes, Bases bases, const u32* order, std::span<Step> room,
                        Team<kWidth> team) {
  // The path is written backwards. These are the columns, ascending and by slot, after which later haplotypes resume.
  std::array<int, kSlots> wanted{};
  int slots = 0;
  int resumed = -1;
  int next = size_of(room);
  const auto mark = [&](int at, int bits) { team.each({at, at + 1}, [&](int i) { room[i].bits |= bits; }); };
  for (int rank = size_of(haplotypes) - 1; rank >= 0; --rank) {
    const Bases hap = haplotypes[order[rank]].of(bases);
    int shared = rank == 0 ? 0 : min_of(size_of(hap) - 1, common_prefix(hap, haplotypes[order[rank - 1]].of(bases)));
    if (slots == kSlots) shared = min_of(shared, wanted[slots - 1]);
    const int origin = next - size_of(hap);
    team.each({origin + shared, next}, [&](int i) { room[i].bits = hap[i - origin]; });
    mark(next - 1, Step::kEnd | ((resumed + 1) << Step::kResumeShift));
    for (; slots > 0 && wanted[slots - 1] > shared; --slots)
      mark(origin + wanted[slots - 1] - 1, slots << Step::kSaveShift);
    if (shared > 0 && (slots == 0 || wanted[slots - 1] < shared)) wanted[slots++] = shared;
    resumed = shared == 0 ? Step::kStart : slots - 1;
    next = origin + shared;
  }
  team.each({next - 1, next}, [&](int i) { room[i].bits = (Step::kStart + 1) << Step::kResumeShift; });
  return size_of(room) - next + 1;
}

/// Builds paths on the host, reusing its buffers.
class HostPath {
 public:
  /// The result and `order()` are valid until the next call.
  std::span<const Step> make(std::span<const Extent> haplotypes, Bases bases) {
    order_.resize(haplotypes.size());
    room_.resize(haplotypes.back().end() - haplotypes.front().first + 1);
    order_haplotypes(haplotypes, bases, order_.data(), Team<1>());
    return std::span(room_).last(write_path(haplotypes, bases, order_.data(), room_, Team<1>()));
  }

  [[nodiscard]] std::span<const u32> order() const { return order_; }

 private:
  Buffer<u32> order_;
  Buffer<Step> room_;
};

}  // namespace plait::pairhmm
