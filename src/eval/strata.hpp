#pragma once
// Subsets of the genome that calls are also counted in. A call may be in any number of them.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "src/eval/piece.hpp"

namespace plait::eval {

struct StratumFile {
  std::string name;
  std::string path;
};

/// The rows of a table of names and BED files; relative paths start at the table's folder.
std::vector<StratumFile> read_strata_table(const std::string& path);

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

  /// Replaces `found` with the strata that the item is in.
  void find(const LoadedPiece& piece, const Item& item, std::vector<int>& found) const;

 private:
  [[nodiscard]] std::size_t number_of(Side side, int contig, const Call& call) const;

  const CallSets* sets_;
  std::vector<Stratum> list_;
  std::array<std::vector<std::size_t>, 2> first_numbers_;  ///< calls are numbered through sides and contigs
  std::vector<std::vector<bool>> members_;                 ///< [file][call]
};

}  // namespace plait::eval
