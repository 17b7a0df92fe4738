#pragma once
// Subsets of the genome that calls are also counted in. A call may be in any number of them.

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
  std::optional<i64> bases;  ///< within the targets; not known for those that follow from the sequence
  std::optional<i64> confident_bases;
};

class Strata {
 public:
  /// Stratum 0 is everything. Those of `files` follow the built-in ones; each file is dropped once the calls are
  /// marked.
  Strata(std::span<const StratumFile> files, std::span<const Contig> contigs, const Scope& scope, const CallSets& sets);

  [[nodiscard]] std::span<const Stratum> list() const { return list_; }

  /// TS_contained or TS_boundary; nothing for a call outside the confident regions.
  static std::optional<int> of(Placing placing);

  /// Replaces `found` with the other strata that the item is in.
  void find(const LoadedPiece& piece, const Item& item, std::vector<int>& found) const;

 private:
  [[nodiscard]] std::size_t number_of(Side side, int contig, const Call& call) const;

  const CallSets* sets_;
  std::vector<Stratum> list_;
  std::array<std::vector<std::size_t>, 2> first_numbers_;  ///< calls are numbered through sides and contigs
  std::vector<std::vector<bool>> members_;                 ///< [file][call]
};

}  // namespace plait::compare
