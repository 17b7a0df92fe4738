#include "callers/model/locus_stutter.hpp"

#include <algorithm>
#include <cstring>

namespace plait::model {
namespace {

int common_suffix(Bases a, Bases b) {
  constexpr int kWord = 8;
  const int most = std::min(size_of(a), size_of(b));
  int same = 0;
  while (same + kWord <= most && std::memcmp(a.last(same + kWord).data(), b.last(same + kWord).data(), kWord) == 0)
    same += kWord;
  while (same < most && a.last(same + 1)[0] == b.last(same + 1)[0]) ++same;
  return same;
}

}  // namespace

void LocusStutter::start(const ScoredWindow& window) {
  window_ = &window;
  built_ = 0;
  u64 indels = 0;
  for (int index = 0; index < size_of(window.events); ++index) indels |= u64{!window.events[index].is_snp()} << index;
  for (std::size_t h = 0; h < window.haplotypes.size(); ++h) {
    compared_[h] = 0;
    gains_[h] = 0;
    for (u64 left = window.haplotypes[h] & indels; left != 0; left &= left - 1)
      gains_[h] += window.events[lowest_bit(left)].alt_length - window.events[lowest_bit(left)].ref_length;
  }
}

Bases LocusStutter::bases_of(int haplotype) {
  const Bases ref = window_->ref;
  if (window_->haplotypes[haplotype] == 0) return ref;
  Buffer<u8>& bases = bases_[haplotype];
  if (has_bit(built_, haplotype)) return bases;
  built_ |= bit(haplotype);
  bases.resize(size_of(ref) + gains_[haplotype]);
  u8* next = bases.data();
  int pos = 0;
  for (u64 left = window_->haplotypes[haplotype]; left != 0; left &= left - 1) {
    const Event& event = window_->events[lowest_bit(left)];
    next = std::copy_n(ref.data() + pos, std::max(0, event.pos - pos), next);
    for (int i = 0; i < event.alt_length; ++i) *next++ = event.alt_base(i);
    pos = event.end();
  }
  std::ranges::copy(ref.subspan(pos), next);
  return bases;
}

double LocusStutter::expected_fraction(const ErrorModel& model, int sample, int from, int to) {
  if (gains_[from] == gains_[to]) return 0;
  if (!has_bit(compared_[from], to)) fractions_[from][to] = compare(model, sample, from, to);
  compared_[from] |= bit(to);
  return fractions_[from][to];
}

double LocusStutter::compare(const ErrorModel& model, int sample, int from, int to) {
  constexpr int kMinRepeatUnits = 4;
  const int gained = gains_[to] - gains_[from];
  const int length = std::abs(gained);
  if (length > kMaxIndelLength) return 0;
  const Bases before = bases_of(from);
  const Bases after = bases_of(to);
  // Taking the longest common suffix left-aligns the gap. The bases before the gap must then match too.
  const int pos = std::min(size_of(before), size_of(after)) - common_suffix(before, after);
  if (!std::equal(before.begin(), before.begin() + pos, after.begin())) return 0;
  const Event gap = gained < 0
                        ? Event::deletion(pos, length)
                        : Event::insertion(pos, length, [&](int i) { return static_cast<u8>(after[pos + i] & 3); });
  const Repeat repeat = repeat_of(gap, before);
  if (repeat.period > kMaxRepeatPeriod || repeat.length < kMinRepeatUnits * repeat.period) return 0;
  return model.stutter_rate(sample, repeat, gained / repeat.period);
}

}  // namespace plait::model
