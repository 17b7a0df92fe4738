#pragma once

#include "callers/model/sample_rates.hpp"
#include "plait/detail/exec/workspace.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::fragments {

/// Finds which of a window's haplotypes can arise from another by stutter. It compares their bases, since stutter next
/// to a SNP may be represented by quite different events.
template <LaneGroup Lanes>
class LocusStutter {
 public:
  /// The arguments must outlive it.
  PLAIT_HD LocusStutter(Lanes lanes, Workspace& memory, const ScoredWindow& window, const model::SampleRates& rates)
      : lanes_(lanes), memory_(&memory), window_(&window), rates_(&rates) {
    sequences_ =
        memory
            .fill(lanes, size_of(window.haplotypes),
                  [&](int h) {
                    int length = size_of(window.ref);
                    for (u64 left = window.haplotypes[h]; left != 0; left &= left - 1)
                      length += window.events[lowest_bit(left)].alt_length - window.events[lowest_bit(left)].ref_length;
                    return Sequence{window.haplotypes[h] == 0 ? window.ref.data() : nullptr, length};
                  })
            .data();
  }

  /// The expected fraction of the sample's reads from haplotype `from` that show `to`. It is 0 unless the two differ by
  /// whole units of one repeat.
  PLAIT_HD double expected_fraction(int from, int to) {
    const int gained = sequences_[to].length - sequences_[from].length;
    return gained == 0 || max_of(gained, -gained) > kMaxIndelLength ? 0 : compare(from, to, gained);
  }

 private:
  struct Sequence {
    const u8* bases;  ///< null until they are needed
    int length;
  };

  PLAIT_OUTLINED Bases bases_of(int haplotype) {
    Sequence& sequence = sequences_[haplotype];
    if (sequence.bases != nullptr) return {sequence.bases, static_cast<std::size_t>(sequence.length)};
    const std::span<u8> bases = memory_->take<u8>(sequence.length);
    u8* next = bases.data();
    const auto append = [&](int count, auto base_at) {
      lanes_.each(count, [=](int i) { next[i] = base_at(i); });
      next += max_of(0, count);
    };
    const u8* ref = window_->ref.data();
    int pos = 0;
    for (u64 left = window_->haplotypes[haplotype]; left != 0; left &= left - 1) {
      const Event& event = window_->events[lowest_bit(left)];
      append(event.pos - pos, [=](int i) { return ref[pos + i]; });
      append(event.alt_length, [&](int i) { return event.alt_base(i); });
      pos = event.end();
    }
    append(size_of(window_->ref) - pos, [=](int i) { return ref[pos + i]; });
    lanes_.once([&] { sequence.bases = bases.data(); });
    return bases;
  }

  PLAIT_OUTLINED double compare(int from, int to, int gained) {
    constexpr int kMinRepeatUnits = 4;
    const Bases before = bases_of(from);
    const Bases after = bases_of(to);
    // Taking the longest common suffix left-aligns the gap. The bases before the gap must then match too.
    const int shorter = min_of(size_of(before), size_of(after));
    const int pos = shorter - first_where(lanes_, {0, shorter}, [&](int back) {
                      return before[before.size() - 1 - back] != after[after.size() - 1 - back];
                    });
    if (first_where(lanes_, {0, pos}, [&](int at) { return before[at] != after[at]; }) < pos) return 0;
    const Event gap = gained < 0
                          ? Event::deletion(pos, -gained)
                          : Event::insertion(pos, gained, [&](int i) { return static_cast<u8>(after[pos + i] & 3); });
    const Repeat repeat = repeat_of(gap, before);
    if (repeat.period > kMaxRepeatPeriod || repeat.length < kMinRepeatUnits * repeat.period) return 0;
    return model::highest_stutter(rates_->gaps, repeat, gained / repeat.period);
  }

  Lanes lanes_;
  Workspace* memory_;
  const ScoredWindow* window_;
  const model::SampleRates* rates_;
  Sequence* sequences_;  ///< by haplotype
};

}  // namespace plait::fragments
