#pragma once
// All that changes records, besides the reads, the reference and the learnt model.

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "callers/model/error_model.hpp"
#include "callers/model/model_parts.hpp"

namespace plait::options {

/// docs/usage.md explains them. An empty path is no file.
struct CallSettings {
  std::string sample_name;
  int ploidy = 2;
  std::string ploidy_regions;
  std::vector<std::string> sexes;  ///< male or female, each for all samples or after SAMPLE=
  bool diploid_coding = false;
  std::string alleles;
  std::string dbsnp;
  double contamination = 0;
  int max_mnp_distance = 0;
  int max_alternate_alleles = kMaxHaplotypes - 1;
  double min_quality = 3;
  bool passing_only = false;
  bool no_phasing = false;
  bool no_spanning_deletions = false;
  bool allele_annotations = false;
  bool sites_only = false;
  std::vector<int> gq_bands;  ///< ascending; none for the default
  bool bp_resolution = false;
  bool floor_blocks = false;
  bool strand_counts = false;
  std::vector<std::string> omitted_fields;  ///< sorted
  int min_mapping_quality = kMinMappingQuality;
  int min_base_quality = 0;
  int max_reads_per_start = 0;
  bool keep_duplicates = false;
  bool no_soft_clips = false;
  double heterozygosity = model::Heterozygosity().snp;
  double indel_heterozygosity = model::Heterozygosity().indel;
  std::string pcr_indel_model = "conservative";
  model::ModelParts parts;

  /// For `default_model`.
  [[nodiscard]] int stutter() const;
};

/// A setting as text, the same for the command line and the header.
struct Setting {
  enum class Kind : u8 { kFlag, kValue, kList };

  std::string name;  ///< the option, without its dashes
  Kind kind;
  std::string group;
  std::string type_name;
  std::string help;
  /// Throws std::invalid_argument, which says what is allowed. A list has commas.
  std::function<void(CallSettings&, std::string_view)> set;
  std::function<std::string(const CallSettings&)> get;
  /// If not, a header has it only where it was changed, so releases that lack the setting still read all other files.
  bool always_stored = true;
};

std::span<const Setting> all_settings();

}  // namespace plait::options
