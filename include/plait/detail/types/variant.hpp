#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "plait/detail/types/filters.hpp"

namespace plait {

/// Fragments by the strand of the read that shows the site.
struct StrandTable {
  int ref_forward = 0;
  int ref_reverse = 0;
  int alt_forward = 0;
  int alt_reverse = 0;
};

inline constexpr int kMaxGenotypeQuality = 99;

/// Ploidy 0 is written as the genotype `.`, which VCF readers take as haploid, so it needs a haploid's number of PLs.
constexpr int written_ploidy(int ploidy) { return ploidy == 0 ? 1 : ploidy; }

struct SampleCall {
  int ploidy = 2;
  std::vector<int> genotype;     ///< empty for no call; ascending unless phased
  std::optional<int> phase_set;  ///< the position of the set's first record
  std::vector<int> allele_depths;
  int depth = 0;
  int quality = 0;
  std::vector<int> likelihoods;  ///< PL, in VCF's order of genotypes; may be empty
  StrandTable strands;
  std::string phase_id;           ///< the set's first record, as POS_REF_ALT
  std::vector<double> fractions;  ///< FORMAT/AF of each ALT, NaN if unknown; empty without calls at low fractions

  // Only a cohort's calls have the rest.
  std::optional<int> de_novo_quality;  ///< DQ, of a child with both parents in the cohort
  bool breaks_mendel = false;          ///< without the pedigree, the child's confident call contradicts its parents'
  /// If there are any, AD and PL are of these alleles alone. They ascend from REF.
  std::vector<int> local_alleles;

  /// Until windows are phased: 1 if a heterozygous call's first allele is on its window's first haplotype, -1 if it is
  /// on the second, and 0 for any other call.
  int side = 0;
};

/// Rank-sum tests of ALT against REF fragments; absent if either allele has none.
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

inline std::optional<double> root_mean(i64 squares, int count) {
  return count == 0 ? std::nullopt : std::optional(std::sqrt(static_cast<double>(squares) / count));
}

struct Annotations {
  std::vector<int> mleac;  ///< MLEAC, for each ALT
  std::optional<double> excess_het;
  int depth = 0;
  int annotated_fragments = 0;  ///< the number of fragments behind the values below, which are undefined if it is 0
  std::int64_t mapq_squares = 0;
  double quality_by_depth = 0;
  StrandTable strands;
  RankSums rank_sums;
  std::vector<AlleleAnnotations> by_allele;  ///< REF first; empty unless asked for

  [[nodiscard]] std::optional<double> rms_mapq() const { return root_mean(mapq_squares, annotated_fragments); }
};

inline constexpr const char* kSpanningDeletion = "*";
/// Any allele that the record does not list.
inline constexpr const char* kNonRefAllele = "<NON_REF>";

/// Trims the common suffix of REF and one ALT, so that the allele has one representation in any record at its POS.
inline std::pair<std::string_view, std::string_view> minimal_allele(std::string_view ref, std::string_view alt) {
  while (ref.size() > 1 && alt.size() > 1 && ref.back() == alt.back()) {
    ref.remove_suffix(1);
    alt.remove_suffix(1);
  }
  return {ref, alt};
}

/// Appends to the ID column `ids` those IDs of the column `more` that it lacks.
inline void add_ids(std::string_view more, std::string& ids) {
  // nvcc 12.0 cannot compile std::views::split.
  for (std::size_t first = 0, end = 0; first < more.size(); first = end + 1) {
    end = std::min(more.find(';', first), more.size());
    const std::string id(more.substr(first, end - first));
    if (id != "." && (";" + ids + ";").find(";" + id + ";") == std::string::npos)
      ids.append(ids.empty() ? "" : ";").append(id);
  }
}

/// One VCF record.
struct Variant {
  int contig = 0;
  int pos = 0;
  std::vector<std::string> alleles;  ///< REF first; kNonRefAllele, if there, last
  double quality = 0;
  FilterSet filters;
  bool forced = false;             ///< it is the record of a force-called site (--alleles)
  bool known = false;              ///< its ID is from dbSNP
  bool is_minor = false;           ///< it was called by its fraction of the reads, and not as part of a genotype
  bool fits_nuclear_copy = false;  ///< a mitochondrial ALT has no more fragments than a copy in the nucleus would give
  std::string id;
  Annotations info;
  std::vector<SampleCall> samples;

  [[nodiscard]] bool passes() const { return filters.empty(); }
  [[nodiscard]] bool is_rejected() const {
    bool rejected = false;
    filters.each([&](const FilterDefinition& filter) { rejected = rejected || filter.is_rejection; });
    return rejected;
  }
  [[nodiscard]] int end() const { return pos + static_cast<int>(alleles[0].size()); }
  /// Whether the allele is an ALT with explicit bases, so neither `*` nor <NON_REF>.
  [[nodiscard]] bool is_alternate(int allele) const {
    return allele > 0 && alleles[allele] != kSpanningDeletion && alleles[allele] != kNonRefAllele;
  }
  /// Whether a sample's genotype has such an ALT.
  [[nodiscard]] bool has_alt(const SampleCall& call) const {
    return std::ranges::any_of(call.genotype, [&](int allele) { return is_alternate(allele); });
  }
};

/// The fragments at a block's position of lowest GQ: those that rule out any variant, those that contradict the
/// reference, and the sum of the Phred odds that the latter are not errors.
struct RefEvidence {
  int agree = 0;
  int against = 0;
  int weight = 0;
};

/// One reference block of a gVCF.
struct BlockRecord {
  Range range;
  char base = 'N';
  int min_depth = 0;
  SampleCall call;                      ///< over the reference and kNonRefAllele
  std::optional<RefEvidence> evidence;  ///< only where GQ is low, and PL does not tell it
};

}  // namespace plait
