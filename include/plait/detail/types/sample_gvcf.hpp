#pragma once
// What the cohort genotyper knows of one sample. It comes from a gVCF file in `joint`, and from the reads in `call`.

#include <boost/container/small_vector.hpp>

#include "plait/detail/types/variant.hpp"

namespace plait {

/// What a reference block says about one position.
struct RefCall {
  int ploidy = 2;
  int depth = 0;
  int quality = 0;
  /// PL by copies of <NON_REF>. It is empty if the sample has no data there.
  boost::container::small_vector<int, 3> likelihoods;
  std::optional<RefEvidence> evidence;
  bool is_unresolved = false;  ///< in a window that was capped or left reads unexplained, so that GQ is 0
};

struct SampleGvcf {
  /// Sorted by position. Each has one sample, and <NON_REF> as its last allele.
  std::span<const Variant> records;
  /// One for each site of the cell that is being genotyped.
  std::vector<RefCall> blocks;
  /// Whether GT, GQ and QUAL know more than PL does, as plait's and DeepVariant's do. GATK's follow from PL.
  bool has_own_calls = false;
};

}  // namespace plait
