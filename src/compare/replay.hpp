#pragma once
// Two diploid genomes that are spelt side by side, from left to right, for as long as they can still be the same.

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

/// Holds only what the future depends on, so replays with different pasts can be equal.
class Replay {
 public:
  /// Where `advance` spells; one serves all replays.
  using Scratch = std::array<std::string, 2>;

  explicit Replay(int pos);

  /// False if the edit overlaps an earlier one of that haplotype.
  bool add(Side side, int haplotype, const Edit& edit);

  /// Spells up to `frontier`, before which no later edit starts. False if the sides differ.
  bool advance(int frontier, const RefText& ref, Scratch& scratch);

  /// How far the sides are from having spelt the same up to `frontier` with nothing left over; 0 if they have.
  [[nodiscard]] int unrest(int frontier) const;

  [[nodiscard]] u64 hash() const;
  friend bool operator==(const Replay&, const Replay&) = default;

 private:
  struct Strand {
    int cursor = 0;  ///< the reference is used up to here
    boost::container::small_vector<Edit, 1> waiting;
    std::string ahead;  ///< spelt here, but not yet by the other side

    void apply_events(int frontier, const RefText& ref, std::string& out);
    friend bool operator==(const Strand&, const Strand&) = default;
  };

  std::array<std::array<Strand, 2>, 2> strands_;  ///< [haplotype][side]
};

}  // namespace plait::compare
