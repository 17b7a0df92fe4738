#pragma once
// The results of --qc, and the rules that name duplicates and contradictions of the PED.

#include <string>
#include <string_view>

#include "src/commands/joint/qc_kinship.hpp"
#include "src/commands/joint/qc_pedigree.hpp"

namespace plait::joint {

/// Kinship is measured on calls of at least this GQ, which is also what a Mendelian error needs.
inline constexpr int kConfidentGq = 20;
/// A cohort of up to this many samples has all its pairs listed.
inline constexpr int kMostSamplesForAllPairs = 100;
inline constexpr int kMostListedPairs = 50'000;

inline std::optional<double> ratio_of(u64 count, u64 other) {
  return other == 0 ? std::nullopt : std::optional(static_cast<double>(count) / static_cast<double>(other));
}

struct SampleQc {
  std::string name;  ///< in UTF-8
  u64 sites = 0;     ///< where its ploidy is not 0
  u64 missing = 0;
  u64 variants = 0;
  u64 het = 0;
  u64 hom_alt = 0;
  u64 transitions = 0;
  u64 transversions = 0;
  u64 singletons = 0;
  u64 snp_calls = 0;  ///< at biallelic SNPs of autosomes
  u64 confident_snp_calls = 0;
  u64 fingerprint = 0;  ///< a hash of its depths at all sites

  [[nodiscard]] std::optional<double> missing_rate() const { return ratio_of(missing, sites); }
  [[nodiscard]] std::optional<double> het_hom() const { return ratio_of(het, hom_alt); }
  [[nodiscard]] std::optional<double> ti_tv() const { return ratio_of(transitions, transversions); }
  [[nodiscard]] std::optional<double> confident_rate() const { return ratio_of(confident_snp_calls, snp_calls); }
};

/// What a pair looks like.
enum class Relation : u8 {
  kTooFewSites,
  kSameGenotypes,  ///< at too few or too shallow sites to be called duplicates
  kSameReads,
  kDuplicate,
  kParentChild,
  kSiblings,
  kSecondDegree,
  kThirdDegree,
  kUnrelated
};

enum class Finding : u8 { kDuplicate, kMendelianErrors, kNotParent, kNotRelated, kUnexpectedRelatives, kNone };

std::string_view name_of(Relation relation);
/// It is empty for kNone.
std::string_view name_of(Finding finding);

struct PairQc {
  int first = 0;
  int second = 0;
  PairCounts counts;
  double expected = 0;           ///< the PED's kinship
  bool is_parent_child = false;  ///< in the PED
  Relation relation = Relation::kTooFewSites;
  Finding finding = Finding::kNone;

  [[nodiscard]] std::optional<double> ibs0_rate() const { return ratio_of(counts.ibs0, counts.sites); }
};

struct TrioQc {
  int child = 0;
  int father = 0;
  int mother = 0;
  u64 sites = 0;  ///< where none of the three is missing, and one has an ALT
  u64 errors = 0;
  u64 new_mutations = 0;
  int father_ibs0 = 0;
  int mother_ibs0 = 0;
  Finding finding = Finding::kNone;

  [[nodiscard]] std::optional<double> error_rate() const { return ratio_of(errors, sites); }
};

struct QcWarning {
  Finding finding = Finding::kNone;
  std::vector<int> samples;
  std::string text;
};

struct QcResults {
  std::string command_line;
  bool has_pedigree = false;
  u64 records = 0;
  int markers = 0;
  int stretches = 0;
  std::vector<SampleQc> samples;
  std::vector<TrioQc> trios;
  std::vector<PairQc> pairs;  ///< those with a finding first, and then by falling kinship
  u64 listable_pairs = 0;     ///< with those past kMostListedPairs
  std::vector<QcWarning> warnings;
  u64 all_warnings = 0;            ///< with those of pairs past kMostListedPairs
  std::vector<std::string> notes;  ///< what could not be checked, and what is no contradiction
};

/// Completes `results`, whose samples and trios are counted.
void judge_cohort(const MarkerPlanes& planes, const Ancestry& ancestry, QcResults& results);

}  // namespace plait::joint
