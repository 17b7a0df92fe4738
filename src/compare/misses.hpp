#pragma once
// The reason for an FN, as far as the query's records show it.

#include <array>
#include <string>

#include "src/compare/verdicts.hpp"

namespace plait::compare {

/// The first reason that applies is reported.
enum class MissReason : u8 {
  kFiltered,       ///< a filtered record has the allele
  kWrongGenotype,  ///< a passing call has it
  kOtherAllele,    ///< a record over it calls something else
  kNoGenotype,     ///< a record over it has ./.
  kReference,      ///< a reference block or a 0/0 record covers it
  kNoRecord,
};
inline constexpr std::array<std::string_view, 6> kMissReasonNames = {
    "filtered", "wrong genotype", "another allele", "no genotype", "called reference", "no record"};

/// The reason, and the query's record that shows it.
struct Miss {
  MissReason reason = MissReason::kNoRecord;
  u32 filter = 0;      ///< in the query's CallSet::filters
  std::string record;  ///< such as "840 A>G 0/1" or "block 801-950 0/0"
  float quality = NAN;
  float genotype_quality = NAN;
  float depth = NAN;  ///< known only for an Uncalled record
};

/// `index` is a truth item that is an FN in the PASS comparison. `verdicts` are those of ALL and PASS.
Miss explain_miss(const LoadedPiece& piece, int index, const std::array<const Verdicts*, 2>& verdicts,
                  const CallSet& query);

}  // namespace plait::compare
