#include "callers/model/locus_stutter.hpp"

#include <algorithm>
#include <ranges>

namespace plait::model {

void LocusStutter::start(const ScoredWindow& window) {
  window_ = &window;
  built_ = 0;
}

Bases LocusStutter::bases_of(int haplotype) {
  Buffer<u8>& bases = bases_[haplotype];
  if (has_bit(built_, haplotype)) return bases;
  built_ |= bit(haplotype);
  const u64 events = window_->haplotypes[haplotype];
  bases.resize(haplotype_length(size_of(window_->ref), window_->events, events));
  apply_events(window_->ref, {0, size_of(window_->ref)}, window_->events, events,
               [next = bases.data()](u8 base) mutable { *next++ = base; });
  return bases;
}

double LocusStutter::expected_fraction(const ErrorModel& model, int sample, int from, int to) {
  constexpr int kMinRepeatUnits = 4;
  const int gained = haplotype_length(0, window_->events, window_->haplotypes[to]) -
                     haplotype_length(0, window_->events, window_->haplotypes[from]);
  const int length = std::abs(gained);
  if (length == 0 || length > kMaxIndelLength) return 0;
  const Bases before = bases_of(from);
  const Bases after = bases_of(to);
  // Taking the longest common suffix left-aligns the gap. The bases before the gap must then match too.
  const auto common_suffix =
      std::ranges::mismatch(std::views::reverse(before), std::views::reverse(after)).in1 - before.rbegin();
  const int pos = std::min(size_of(before), size_of(after)) - static_cast<int>(common_suffix);
  if (!std::equal(before.begin(), before.begin() + pos, after.begin())) return 0;
  const Event gap = gained < 0
                        ? Event::deletion(pos, length)
                        : Event::insertion(pos, length, [&](int i) { return static_cast<u8>(after[pos + i] & 3); });
  const Repeat repeat = repeat_of(gap, before);
  if (repeat.period > kMaxRepeatPeriod || repeat.length < kMinRepeatUnits * repeat.period) return 0;
  return model.stutter_rate(sample, repeat, gained / repeat.period);
}

}  // namespace plait::model
