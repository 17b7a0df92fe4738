#include "src/compare/replay.hpp"

#include <algorithm>

namespace plait::compare {

Replay::Replay(int pos) {
  for (auto& sides : playbacks_) sides[kTruth].cursor = sides[kQuery].cursor = pos;
}

bool Replay::add(Side side, int haplotype, const Edit& edit) {
  Playback& playback = playbacks_[haplotype][side];
  const auto clashes = [&](const Edit& other) { return other.range.overlaps(edit.range); };
  if (edit.range.begin < playback.cursor || std::ranges::any_of(playback.waiting, clashes)) return false;
  const auto place = [](const Edit& e) { return std::pair(e.range.begin, e.range.end); };
  playback.waiting.insert(std::ranges::upper_bound(playback.waiting, place(edit), {}, place), edit);
  return true;
}

void Replay::Playback::play_to(int frontier, const RefText& ref, std::string& out) {
  out = ahead;
  auto edit = waiting.begin();
  for (; edit != waiting.end() && edit->range.begin < frontier; ++edit) {
    out.append(ref.of({cursor, edit->range.begin})).append(edit->bases);
    cursor = edit->range.end;
  }
  waiting.erase(waiting.begin(), edit);
  if (cursor >= frontier) return;
  // The last frontier lies one past the reference, so that an insertion at its very end is applied too.
  if (cursor < ref.range().end) out.append(ref.of({cursor, frontier}));
  cursor = frontier;
}

bool Replay::advance(int frontier, const RefText& ref, Scratch& scratch) {
  for (auto& [truth, query] : playbacks_) {
    if (truth.waiting.empty() && truth == query) {
      truth.cursor = query.cursor = std::max(truth.cursor, frontier);
      continue;
    }
    truth.play_to(frontier, ref, scratch[kTruth]);
    query.play_to(frontier, ref, scratch[kQuery]);
    const std::size_t shared = std::min(scratch[kTruth].size(), scratch[kQuery].size());
    if (scratch[kTruth].compare(0, shared, scratch[kQuery], 0, shared) != 0) return false;
    truth.ahead.assign(scratch[kTruth], shared);
    query.ahead.assign(scratch[kQuery], shared);
  }
  return true;
}

int Replay::pending(int frontier) const {
  int sum = 0;
  for (const auto& sides : playbacks_) {
    for (const Playback& playback : sides)
      sum += playback.cursor - frontier + size_of(playback.waiting) + size_of(playback.ahead);
  }
  return sum;
}

u64 Replay::hash() const {
  u64 hash = 0;
  const auto take = [&](u64 value, std::string_view text) {
    hash = mix(hash + value + 1);
    for (const char letter : text) hash = (hash * 31) + letter;
  };
  for (const auto& sides : playbacks_) {
    for (const Playback& playback : sides) {
      take(playback.cursor, playback.ahead);
      for (const Edit& edit : playback.waiting) take((u64{1} + edit.range.begin) * edit.range.end, edit.bases);
    }
  }
  return hash;
}

}  // namespace plait::compare
