#pragma once

#include <optional>
#include <string>
#include <vector>

namespace plait {

struct SampleCall {
  int ploidy = 2;
  std::vector<int> genotype;     ///< empty for no call; ascending unless phased
  std::optional<int> phase_set;  ///< the position of the set's first record
  std::vector<int> allele_depths;
  int depth = 0;
  int quality = 0;
  std::vector<int> likelihoods;  ///< PL, in VCF's order of genotypes
};

/// INFO values that do not follow from the genotypes alone.
struct Annotations {
  std::vector<int> likeliest_counts;  ///< MLEAC, for each ALT
  int depth = 0;
  double quality_by_depth = 0;
  double fisher_strand = 0;
  double strand_odds_ratio = 0;
  double mapping_quality = 0;
  std::optional<double> excess_het;
  std::optional<double> mapq_rank_sum;
  std::optional<double> base_quality_rank_sum;
  std::optional<double> read_position_rank_sum;
};

inline constexpr const char* kSpanningDeletion = "*";

/// One VCF record.
struct Variant {
  int contig = 0;
  int pos = 0;
  std::vector<std::string> alleles;  ///< REF first; kSpanningDeletion, if there, last
  double quality = 0;
  bool low_quality = false;
  bool conflict = false;
  Annotations info;
  std::vector<SampleCall> samples;
};

}  // namespace plait
