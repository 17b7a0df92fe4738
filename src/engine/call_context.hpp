#pragma once

#include <optional>

#include "callers/device/device.hpp"
#include "callers/genotype/window_genotypes.hpp"
#include "callers/model/ploidy_map.hpp"
#include "callers/records/forced_sites.hpp"
#include "plait/detail/types/region_set.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/io/vcf/known_variants.hpp"
#include "src/output/vcf_style.hpp"

namespace plait {

/// Which records a run writes.
struct OutputRules {
  std::optional<VcfStyle> vcf = VcfStyle();
  std::optional<VcfStyle> gvcf;  ///< only for one sample, and tiles that are cut on kTileGrid
  GqBands bands;
  bool diploid_coding = false;
  bool passing_only = false;
  bool keeps_variants = false;         ///< whether a tile's output also has its records as values
  const RegionSet* written = nullptr;  ///< where the whole output has records; a gVCF needs it
};

/// What all threads of a run share.
struct CallContext {
  const ReadFiles* reads = nullptr;
  const Reference* reference = nullptr;
  Device* device = nullptr;
  const ErrorModel* model = nullptr;
  const PloidyMap* ploidies = nullptr;
  const KnownVariants* known = nullptr;  ///< may be null
  std::span<const ForcedSite> forced;
  ReadRules rules;
  AssemblySettings assembly;
  GenotyperSettings genotyper;
  OutputRules output;
  bool reads_on_device = false;  ///< whether the device decodes the reads; only for local BAM files
  bool realigns = false;         ///< whether windows are reported with their reads, which htslib then decodes
};

}  // namespace plait
