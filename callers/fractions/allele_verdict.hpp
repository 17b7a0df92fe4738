#pragma once
// Tests an allele's counts against the sample's error rates (docs/low-fractions.md has the equations).

#include <vector>

#include "callers/fractions/allele_counts.hpp"
#include "callers/model/error_model.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::fractions {

/// What one sample's reads say of an allele.
struct SampleVerdict {
  AlleleCounts counts;
  bool is_frequent = false;  ///< its fraction fits the wanted one, or a higher
  double quality = 0;        ///< the Phred-scaled posterior that it is only sequencing error or stutter
  FilterSet filters;
  bool fits_nuclear_copy = false;
};

struct TestedAllele {
  int pos = 0;  ///< as in a VCF record
  std::string ref;
  std::string alt;
  Range span;  ///< with the repeat that an indel can slide in
  std::vector<SampleVerdict> samples;

  [[nodiscard]] bool is_snp() const { return ref.size() == alt.size(); }
};

struct FractionRules {
  double min_fraction = 0;
  double min_quality = 3;
  bool is_mitochondrial = false;
};

/// An allele without samples. `ref` starts at the contig's start if the event does.
TestedAllele describe_allele(const Event& event, RefView ref);

SampleVerdict test_allele(const Event& event, RefView ref, const AlleleCounts& counts, const model::ErrorModel& model,
                          int sample, const FractionRules& rules);

/// Filters the alleles beside each sample's common indels, where its reads are often aligned wrongly. They are sorted.
void filter_near_indels(std::span<TestedAllele> alleles);

/// From this fraction, an allele is one that the germline caller has assembled.
inline constexpr double kCommonFraction = 0.15;
/// No verdict depends on an allele that starts further away.
inline constexpr int kNeighbourReach = 500;

}  // namespace plait::fractions
