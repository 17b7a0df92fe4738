#pragma once
// Gives the pieces of a chromosome the errors and qualities of a long-read profile.

#include <array>
#include <string>
#include <vector>

#include "tests/support/chromosome.hpp"
#include "tests/support/long_read_profile.hpp"

namespace plait::test {

/// A read, along the forward strand.
struct Sequenced {
  std::string bases;
  std::string qualities;
  std::vector<int> positions;  ///< of each base in the reference, or kInserted
};

class LongReadSequencer {
 public:
  /// Both must outlive it.
  LongReadSequencer(const Chromosome& chromosome, const LongReadProfile& profile);

  [[nodiscard]] Sequenced sequence(Random& random, Range fragment, bool reverse) const;

 private:
  /// A repeat or a hot spot.
  struct Locus {
    RepeatSite site;
    std::array<std::array<float, 2>, 2> slip_chances{};  ///< by strand and Reading
    const HotSpot* hot_spot = nullptr;
  };

  const Chromosome* chromosome_;
  const LongReadProfile* profile_;
  std::vector<Locus> loci_;  ///< sorted
};

}  // namespace plait::test
