#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace plait {

/// Fragments by the strand of the read that shows the site.
struct StrandTable {
  int ref_forward = 0;
  int ref_reverse = 0;
  int alt_forward = 0;
  int alt_reverse = 0;
};

struct SampleCall {
  int ploidy = 2;
  std::vector<int> genotype;     ///< empty for no call; ascending unless phased
  std::optional<int> phase_set;  ///< the position of the set's first record
  std::vector<int> allele_depths;
  int depth = 0;
  int quality = 0;
  std::vector<int> likelihoods;  ///< PL, in VCF's order of genotypes; may be empty
  StrandTable strands;
  std::string phase_id;  ///< the set's first record, as POS_REF_ALT
};

/// Of ALT fragments against REF fragments; absent if either has none.
struct RankSums {
  std::optional<double> mapq;
  std::optional<double> base_quality;
  std::optional<double> read_position;
};

/// The fragments that favour one allele.
struct AlleleAnnotations {
  int forward = 0;
  int reverse = 0;
  std::int64_t mapq_squares = 0;
  RankSums rank_sums;
  double quality_by_depth = 0;
};

struct Annotations {
  std::vector<int> mleac;  ///< MLEAC, for each ALT
  std::optional<double> excess_het;
  int depth = 0;
  int described = 0;  ///< the fragments behind the values below, which mean nothing without any
  std::int64_t mapq_squares = 0;
  double quality_by_depth = 0;
  StrandTable strands;
  RankSums rank_sums;
  std::vector<AlleleAnnotations> by_allele;  ///< REF first; empty unless asked for
};

inline constexpr const char* kSpanningDeletion = "*";
/// Any allele that the record does not list.
inline constexpr const char* kNonRefAllele = "<NON_REF>";

/// Why an allele that reads support is not taken for the sample's own. Each is a FILTER.
enum class Rejection : std::uint8_t { kCollapsedCopy, kForeignReads, kLowFraction, kSharedError, kStutter };
inline constexpr std::array kRejectionNames = {"CollapsedCopy", "ForeignReads", "LowFraction", "SharedError",
                                               "Slippage"};

/// One VCF record.
struct Variant {
  int contig = 0;
  int pos = 0;
  std::vector<std::string> alleles;  ///< REF first; kNonRefAllele, if there, last
  double quality = 0;
  bool low_quality = false;
  bool conflict = false;
  bool forced = false;  ///< it answers for a site that the user gave
  bool known = false;   ///< its ID is from dbSNP
  std::string id;
  Annotations info;
  std::vector<SampleCall> samples;
  std::optional<Rejection> rejection;  ///< GT then shows the allele that was rejected

  [[nodiscard]] bool passes() const { return !low_quality && !conflict && !rejection; }
  [[nodiscard]] int end() const { return pos + static_cast<int>(alleles[0].size()); }
  /// Whether the allele is an ALT that is spelt out.
  [[nodiscard]] bool is_alternate(int allele) const {
    return allele > 0 && alleles[allele] != kSpanningDeletion && alleles[allele] != kNonRefAllele;
  }
};

}  // namespace plait
