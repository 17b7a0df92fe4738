#include "src/compare/matcher.hpp"

#include <algorithm>
#include <boost/container/static_vector.hpp>
#include <optional>

namespace plait::compare {
namespace {

using Placements = boost::container::static_vector<std::optional<Edit>, 2>;

/// A padded allele can be placed at either end of its padding, which matters only if another record overlaps it.
Placements placements_of(const Call& call, int allele) {
  if (!call.changes(allele)) return {std::nullopt};
  const Edit right = edit_of(call, allele, true);
  const Edit left = edit_of(call, allele, false);
  return left == right ? Placements{right} : Placements{right, left};
}

/// One way to put a call on the haplotypes.
struct Choice {
  std::array<std::optional<Edit>, 2> edits;
  bool flipped = false;
};

using Choices = boost::container::static_vector<Choice, 8>;

Choices choices_of(const Call& call, MatchLevel level) {
  Choices choices;
  if (level == MatchLevel::kAllele) {
    for (int allele = 1; allele < call.allele_count(); ++allele) {
      for (const auto& edit : placements_of(call, allele)) {
        if (edit) choices.push_back({{edit, std::nullopt}});
      }
    }
    return choices;
  }
  for (const auto& first : placements_of(call, call.genotype[0])) {
    for (const auto& second : placements_of(call, call.genotype[1])) {
      choices.push_back({{first, second}, false});
      if (call.genotype[0] != call.genotype[1]) choices.push_back({{second, first}, true});
    }
  }
  return choices;
}

/// A replay, with the best sequence of choices that leads to it.
struct Path {
  Replay replay;
  u8 sides = 0;  ///< a bit for each side with a call in the open block; 0 between blocks
  int calls = 0;
  int blocks = 0;
  int flips = 0;
  int last_step = -1;

  /// More calls are better; ties go to smaller blocks, and then to the phase as written.
  [[nodiscard]] auto rank() const { return std::tuple(calls, blocks, -flips); }
};

struct Step {
  int before;
  Entry* entry;
  bool flipped;
  bool opens_block;
};

class Search {
 public:
  Search(std::span<Entry> entries, const RefText& ref, MatchLevel level)
      : entries_(entries), ref_(&ref), level_(level) {}

  MatchCounts run() {
    for (std::size_t next = 0; next < entries_.size();) next = match_equal_snps(next) ? next + 2 : search_cluster(next);
    return counts_;
  }

 private:
  static constexpr u8 kBothSides = 3;

  [[nodiscard]] int frontier(std::size_t next) const {
    return next < entries_.size() ? entries_[next].call->pos : ref_->range().end + 1;
  }

  /// The commonest cluster needs no search: the same SNP on both sides, with nothing else on its base.
  bool match_equal_snps(std::size_t first) {
    if (first + 1 == entries_.size()) return false;
    Entry& a = entries_[first];
    Entry& b = entries_[first + 1];
    const auto is_snp = [](const Call& call) { return call.lengths == std::array<u32, 3>{1, 1, 0}; };
    const auto copies = [](const Call& call) { return std::ranges::count(call.genotype, 1); };
    if (a.side == b.side || !is_snp(*a.call) || !is_snp(*b.call) || a.call->pos != b.call->pos ||
        a.call->text[1] != b.call->text[1] || copies(*a.call) != copies(*b.call) ||
        frontier(first + 2) <= a.call->pos) {
      return false;
    }
    a.block = b.block = counts_.blocks++;
    b.flipped = (a.call->genotype[0] == 1) != (b.call->genotype[0] == 1);
    return true;
  }

  /// The path that skips every call never fails, so a cluster ends when only it, or a better one in the same state, is
  /// left.
  std::size_t search_cluster(std::size_t first) {
    paths_.assign(1, {Replay(frontier(first))});
    steps_.clear();
    bool too_complex = false;
    std::size_t next = first;
    while (next == first || (paths_.size() > 1 && next < entries_.size())) {
      branch(entries_[next++]);
      advance(frontier(next));
      merge_equals();
      if (size_of(paths_) > kMaxPaths) {
        prune(frontier(next));
        too_complex = true;
      }
    }
    record(*std::ranges::find(paths_, 0, &Path::sides));
    for (std::size_t index = first; too_complex && index < next; ++index) entries_[index].too_complex = true;
    counts_.complex_clusters += too_complex ? 1 : 0;
    return next;
  }

  void branch(Entry& entry) {
    const Choices choices = choices_of(*entry.call, level_);
    for (std::size_t index = 0, count = paths_.size(); index < count; ++index) {
      // Between blocks the two haplotypes are alike, so the first call may keep its order.
      const bool opens_block = paths_[index].sides == 0;
      for (const Choice& choice : choices) {
        if (opens_block && choice.flipped) continue;
        Path path = paths_[index];
        const auto fits = [&](int copy) {
          const std::optional<Edit>& edit = choice.edits[copy];
          return !edit || path.replay.add(entry.side, copy, *edit);
        };
        if (!fits(0) || !fits(1)) continue;
        steps_.push_back({path.last_step, &entry, choice.flipped, opens_block});
        path.last_step = size_of(steps_) - 1;
        path.sides |= 1U << entry.side;
        path.calls += 1;
        path.blocks += opens_block ? 1 : 0;
        path.flips += choice.flipped ? 1 : 0;
        paths_.push_back(std::move(path));
      }
    }
  }

  void advance(int frontier) {
    std::size_t kept = 0;
    for (Path& path : paths_) {
      if (!path.replay.advance(frontier, *ref_, scratch_)) continue;
      if (path.sides != 0 && path.replay.pending(frontier) == 0) {
        // Calls of one side that cancel each other match nothing.
        if (path.sides != kBothSides) continue;
        path.sides = 0;
      }
      if (&path != &paths_[kept]) paths_[kept] = std::move(path);
      ++kept;
    }
    paths_.erase(paths_.begin() + static_cast<std::ptrdiff_t>(kept), paths_.end());
  }

  void merge_equals() {
    keys_.clear();
    for (int index = 0; index < size_of(paths_); ++index)
      keys_.emplace_back(paths_[index].replay.hash() + paths_[index].sides, index);
    std::ranges::sort(keys_);
    merged_.clear();
    for (std::size_t key = 0; key < keys_.size(); ++key) {
      Path& path = paths_[keys_[key].second];
      if (key == 0 || keys_[key].first != keys_[key - 1].first || path.sides != merged_.back().sides ||
          path.replay != merged_.back().replay) {
        merged_.push_back(std::move(path));
      } else if (path.rank() > merged_.back().rank()) {
        merged_.back() = std::move(path);
      }
    }
    std::swap(paths_, merged_);
  }

  /// Keeps the paths that are nearest to closing their block, and of the rest those with the most calls.
  void prune(int frontier) {
    const auto half = paths_.begin() + (kMaxPaths / 2);
    const auto end = paths_.begin() + kMaxPaths;
    std::ranges::nth_element(paths_, half, {},
                             [&](const Path& p) { return std::pair(p.replay.pending(frontier), -p.calls); });
    std::ranges::nth_element(half, end, paths_.end(), std::greater(), &Path::rank);
    paths_.erase(end, paths_.end());
  }

  void record(const Path& best) {
    counts_.blocks += best.blocks;
    int block = counts_.blocks - 1;
    for (int index = best.last_step; index >= 0; index = steps_[index].before) {
      const Step& step = steps_[index];
      step.entry->block = block;
      step.entry->flipped = step.flipped;
      block -= step.opens_block ? 1 : 0;
    }
  }

  std::span<Entry> entries_;
  const RefText* ref_;
  MatchLevel level_;
  std::vector<Path> paths_;
  std::vector<Path> merged_;
  std::vector<Step> steps_;
  std::vector<std::pair<u64, int>> keys_;
  Replay::Scratch scratch_;
  MatchCounts counts_;
};

}  // namespace

MatchCounts match(std::span<Entry> entries, const RefText& ref, MatchLevel level) {
  return Search(entries, ref, level).run();
}

}  // namespace plait::compare
