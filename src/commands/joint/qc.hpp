#pragma once
// The report of --qc, which is counted from the records as they are written. docs/cohort-qc.md describes it.

#include <deque>

#include "plait/detail/types/variant.hpp"
#include "src/commands/joint/qc_verdicts.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/options/pedigree_file.hpp"

namespace plait::joint {

/// kAbsent is ploidy 0. kHemizygous is an ALT that is haploid, or faces only `*`.
enum class Zygosity : u8 { kAbsent, kMissing, kNoAlt, kHet, kHomAlt, kHemizygous };

struct QcCall {
  Zygosity zygosity : 3 = Zygosity::kAbsent;
  u8 transitions : 2 = 0;
  u8 transversions : 2 = 0;
  bool is_confident : 1 = false;  ///< it is diploid, has no `*`, and reaches kConfidentGq
  u8 depths = 0;                  ///< a hash of DP and AD

  [[nodiscard]] bool has_alt() const { return zygosity >= Zygosity::kHet; }
};

/// What the report needs of one record. It is empty unless the record passes.
struct QcSite {
  std::vector<QcCall> calls;
  // These three are lists of samples.
  std::vector<int> singletons;
  std::vector<int> mendelian_errors;
  std::vector<int> new_mutations;
  std::optional<MarkerPlace> marker;  ///< if it is a biallelic SNP of an autosome
};

QcSite qc_site_of(const Variant& record, const std::string& contig);

std::vector<std::string> qc_paths(const std::string& prefix);

class QcReport {
 public:
  QcReport(const std::string& prefix, std::span<const std::string> samples, const options::Pedigree& pedigree);

  void add(const QcSite& site);
  /// Compares the pairs, logs the warnings, and writes the files under their working names. Call it once.
  void write(const std::string& command_line);
  void commit();

 private:
  void add_marker(const QcSite& site, MarkerPlace place);
  void add_to_trios(const QcSite& site);

  std::deque<files::PendingFile> files_;  ///< in the order of `qc_paths`
  Ancestry ancestry_;
  MarkerPanel markers_;
  QcResults results_;
};

}  // namespace plait::joint
