#pragma once

#include <optional>

#include "callers/genotype/window_genotypes.hpp"
#include "callers/gvcf/ref_confidence.hpp"
#include "plait/detail/types/region_set.hpp"
#include "src/engine/backend.hpp"
#include "src/io/vcf/known_variants.hpp"
#include "src/output/vcf_header.hpp"

namespace plait {

/// Which lines a run writes.
struct OutputRules {
  std::optional<VcfStyle> vcf = VcfStyle();
  std::optional<VcfStyle> gvcf;  ///< only for one sample, and tiles that are cut on kTileGrid
  GqBands bands;
  bool each_base = false;
  bool diploid_coding = false;
  bool passing_only = false;
  /// Where the whole output has records. A gVCF needs it, to tell which bases another tile's record covers.
  const RegionSet* written = nullptr;
};

/// What all threads of a run share.
struct CallContext : BackendContext {
  const KnownVariants* known = nullptr;  ///< may be null
  GenotyperSettings genotyper;
  OutputRules output;
};

}  // namespace plait
