#pragma once
// The samples that are genotyped together, and how. docs/model.md, "Cohorts", has the model.

#include <functional>
#include <string>
#include <vector>

#include "callers/model/error_model.hpp"
#include "callers/model/ploidy_map.hpp"
#include "plait/detail/types/tile.hpp"

namespace plait::cohort {

/// A cohort is genotyped in cells of this length on each contig's grid. A record depends only on its cell, and on the
/// deletions that reach into it from at most kCellHalo bases before.
inline constexpr int kCellLength = kTileGrid;
inline constexpr int kCellHalo = 1000;

/// The whole cells that `range` touches.
constexpr Range cells_over(Range range) {
  const i64 end = (i64{range.end} + kCellLength - 1) / kCellLength * kCellLength;
  return {range.begin / kCellLength * kCellLength, static_cast<int>(min_of<i64>(end, std::numeric_limits<int>::max()))};
}

/// A site's alleles are a 64-bit set, with REF.
inline constexpr int kMaxAlternates = 63;

enum class Sex : u8 { kMale, kFemale, kUnknown };

struct Person {
  int sample = -1;  ///< -1 for a relative who was not sequenced
  Sex sex = Sex::kUnknown;
};

/// Two parents and their children, as indices into `Family::members`.
struct Couple {
  int father = 0;
  int mother = 0;
  std::vector<int> children;
};

/// People who are connected by descent. At least two of them are samples.
struct Family {
  std::vector<Person> members;
  std::vector<Couple> couples;
};

struct Cohort {
  std::vector<std::string> sources;  ///< by sample: its file or its name, for messages
  std::vector<Family> families;
  /// The ploidy of a male and of a female, in the order of Sex. Both are 0 where inheritance is not Mendelian.
  model::PloidyMap ploidy_by_sex{2, 2};
  const model::ErrorModel* model = nullptr;  ///< for the priors of alleles

  bool independent_samples = false;
  double min_quality = 3;
  int max_alternate_alleles = kMaxHaplotypes - 1;
  bool spanning_deletions = true;
  bool allele_annotations = false;

  [[nodiscard]] int size() const { return size_of(sources); }
  [[nodiscard]] bool shares_frequencies() const { return !independent_samples && size() > 1; }
};

/// Calls `work(index)` for each index under `count`, in any order and on any threads.
using ForEach = std::function<void(int count, const std::function<void(int)>& work)>;

}  // namespace plait::cohort
