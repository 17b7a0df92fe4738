#pragma once

#include <optional>

#include "callers/cohort/cohort.hpp"
#include "callers/device/device.hpp"
#include "callers/fractions/allele_verdict.hpp"
#include "callers/genotype/window_genotypes.hpp"
#include "callers/model/ploidy_map.hpp"
#include "callers/phase/het_groups.hpp"
#include "callers/records/forced_sites.hpp"
#include "plait/detail/types/region_set.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/fasta/reference.hpp"
#include "src/io/vcf/known_variants.hpp"
#include "src/options/call_options.hpp"
#include "src/output/vcf_style.hpp"
#include "src/qc/plan.hpp"

namespace plait::tiles {

/// Which records a run writes.
struct OutputRules {
  std::optional<output::VcfStyle> vcf = output::VcfStyle();
  std::optional<output::VcfStyle> gvcf;  ///< only for one sample, and tiles that are cut on kTileGrid
  gvcf::GqBands bands;
  bool diploid_coding = false;
  bool passing_only = false;
  bool keeps_variants = false;         ///< whether TileOutput::variants is filled
  bool keeps_read_sides = false;       ///< for --haplotag
  const RegionSet* written = nullptr;  ///< where the whole output has records; a gVCF needs it
  const qc::Plan* qc = nullptr;        ///< null without --qc, which needs tiles that are cut on kTileGrid

  /// Callable bases are those that the gVCF has, or would have, a confident call for.
  [[nodiscard]] bool needs_gvcf_records() const { return gvcf || qc != nullptr; }
};

/// The settings of --min-fraction and --mitochondria.
struct LowFractions {
  double min_fraction = 0;                           ///< 0 for none outside the circular contig
  int circle = -1;                                   ///< the circular contig, if any
  std::vector<fractions::TestedAllele> at_junction;  ///< the alleles near its two ends

  [[nodiscard]] bool are_called() const { return min_fraction > 0 || circle >= 0; }
};

/// What all threads of a run share.
struct CallContext {
  const alignments::ReadFiles* reads = nullptr;
  const fasta::Reference* reference = nullptr;
  device::Device* device = nullptr;
  const model::ErrorModel* model = nullptr;
  const model::PloidyMap* ploidies = nullptr;
  const vcf::KnownVariants* known = nullptr;  ///< may be null
  std::span<const records::ForcedSite> forced;
  reads::ReadRules rules;
  AssemblySettings assembly;
  genotype::GenotyperSettings genotyper;
  options::GenotyperChoice genotyper_place = options::GenotyperChoice::kAuto;
  const cohort::Cohort* cohort = nullptr;  ///< null for one sample
  int cohort_mnp_distance = 0;             ///< a cohort's SNPs are joined after it is genotyped
  LowFractions low_fractions;
  OutputRules output;
  bool reads_on_device = false;  ///< whether the device decodes the reads; only for local BAM or CRAM files
  bool realigns = false;         ///< whether realigned reads are reported; htslib then decodes the reads

  [[nodiscard]] phase::PhaseRules phase_rules(int sample) const {
    const Range own = model->libraries_of(sample);
    return phase::PhaseRules::of(reads->platforms().subspan(own.begin, own.length()));
  }
  /// In a homopolymer, a tenth of long reads often share an error.
  [[nodiscard]] AssemblySettings assembly_of(int sample) const {
    constexpr int kLongReadPrunePercent = 15;
    AssemblySettings own = assembly;
    if (!model->long_reads_of(sample).empty()) own.prune_percent = kLongReadPrunePercent;
    return own;
  }
  /// Whether phase sets may cross tiles, whose records then wait for the tiles before them.
  [[nodiscard]] bool joins_tiles() const { return genotyper.phasing && reads->has_long_reads(); }
};

}  // namespace plait::tiles
