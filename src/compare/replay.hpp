#pragma once
// Builds the truth's and the query's haplotypes side by side, from left to right, for as long as they agree.

#include <array>
#include <boost/container/small_vector.hpp>
#include <string>

#include "src/compare/call_set.hpp"

namespace plait::compare {

/// A stretch of a contig's letters.
struct RefText {
  std::string letters;
  int origin = 0;

  [[nodiscard]] Range range() const { return {origin, origin + size_of(letters)}; }
  [[nodiscard]] std::string_view of(Range part) const {
    return std::string_view(letters).substr(part.begin - origin, part.length());
  }
};

/// Holds only the state that later bases depend on, so replays with different histories can be equal.
class Replay {
 public:
  /// Buffers for `advance`, which all replays can share.
  using Scratch = std::array<std::string, 2>;

  explicit Replay(int pos);

  /// False if the edit overlaps an earlier one of that haplotype.
  bool add(Side side, int haplotype, const Edit& edit);

  /// Extends the haplotypes to `frontier`, before which no later edit starts. False if truth and query differ.
  bool advance(int frontier, const RefText& ref, Scratch& scratch);

  /// The bases and edits that are pending at `frontier`. It is 0 where truth and query are in sync.
  [[nodiscard]] int pending(int frontier) const;

  [[nodiscard]] u64 hash() const;
  friend bool operator==(const Replay&, const Replay&) = default;

 private:
  struct Playback {
    int cursor = 0;  ///< the reference is used up to here
    boost::container::small_vector<Edit, 1> waiting;
    std::string ahead;  ///< bases that this side has produced and the other not yet

    void play_to(int frontier, const RefText& ref, std::string& out);
    friend bool operator==(const Playback&, const Playback&) = default;
  };

  std::array<std::array<Playback, 2>, 2> playbacks_;  ///< [haplotype][side]
};

}  // namespace plait::compare
