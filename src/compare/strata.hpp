#pragma once
// Strata are subsets of the genome in which calls are also counted. A call may be in any number of them.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plait/compare.hpp"
#include "src/compare/piece.hpp"

namespace plait::compare {

/// The rows of a table of names and BED files; relative paths start at the table's folder.
std::vector<StratumFile> read_strata_table(const std::string& path);

/// The strata of the request's table, and then those that it names singly. Throws if two have one name.
std::vector<StratumFile> stratum_files(const CompareRequest& request);

struct Stratum {
  std::string name;
  std::optional<i64> bases;  ///< within the targets; unknown for the repeat strata and TS_boundary
  std::optional<i64> confident_bases;
};

class Strata {
 public:
  /// Stratum 0 is everything, and `files` follow the built-in strata. Only each call's membership is kept of a file.
  Strata(std::span<const StratumFile> files, std::span<const Contig> contigs, const Scope& scope, const CallSets& sets);

  [[nodiscard]] const std::vector<Stratum>& list() const { return list_; }

  /// TS_contained or TS_boundary; nothing for a call outside the confident regions.
  static std::optional<int> of(Containment containment);

  /// Replaces `found` with the other strata that the item is in.
  void find(const LoadedPiece& piece, const Item& item, std::vector<int>& found) const;

 private:
  const CallSets* sets_;
  std::vector<Stratum> list_;
  std::array<std::vector<std::size_t>, 2> first_numbers_;  ///< [side][contig]: the first call's index in `members_`
  std::vector<std::vector<bool>> members_;                 ///< [file][call]
};

}  // namespace plait::compare
