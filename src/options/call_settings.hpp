#pragma once
// Everything that can change the records, besides the reads, the reference and the learnt model.

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "callers/model/error_model.hpp"
#include "callers/model/model_parts.hpp"

namespace plait::options {

/// The value of --sex and --contamination that leaves them to the reads.
inline constexpr std::string_view kFromReads = "auto";

/// docs/usage.md explains them. An empty path is no file.
struct CallSettings {
  std::string sample_name;
  int ploidy = 2;
  std::string ploidy_regions;
  std::vector<std::string> sexes;  ///< male, female or auto, each for all samples or after SAMPLE=
  std::string pedigree;
  bool independent_samples = false;
  bool diploid_coding = false;
  std::string alleles;
  std::string dbsnp;
  std::optional<double> contamination;  ///< none to estimate it
  double min_fraction = 0;              ///< 0 for germline calls only
  std::string mitochondria;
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
  std::vector<std::string> platforms;       ///< each for all reads, or after the ID, LB or SM of read groups and `=`
  int min_mapping_quality = kMinMappingQuality;
  int min_base_quality = 0;
  int max_reads_per_start = 0;
  bool keep_duplicates = false;
  bool no_soft_clips = false;
  double heterozygosity = model::Heterozygosity().snp;
  double indel_heterozygosity = model::Heterozygosity().indel;
  std::string pcr_indel_model = "conservative";
  model::ModelParts parts;

  [[nodiscard]] bool has_low_fractions() const { return min_fraction > 0 || !mitochondria.empty(); }

  /// What --platform says of a read group, if anything. The last that applies holds.
  [[nodiscard]] std::optional<Platform> platform_of(std::string_view group, const LibraryName& library) const;

  /// By how many Phred units --pcr-indel-model makes stutter likelier than usual, for `default_model`.
  [[nodiscard]] int stutter() const;
};

/// The values of a kList are joined with commas; each of a kRepeated is set on its own.
enum class OptionKind : u8 { kFlag, kValue, kRepeated, kList };
/// `call` takes the options of all scopes, `recall` those of the first two, and `explain` those of the first.
enum class OptionScope : u8 { kCaller, kRun, kCall };

/// One member of `Values` as text. The command line, the library and the VCF header all use this form.
template <class Values>
struct Option {
  std::string name;  ///< without its dashes
  OptionKind kind;
  OptionScope scope;
  std::string group;
  std::string type_name;
  std::string help;
  /// Throws std::invalid_argument, which says what is allowed.
  std::function<void(Values&, std::string_view)> set;
  std::function<std::string(const Values&)> get;  ///< may be null unless this is a Setting
  /// If false, a header has it only when it is not the default, so that older releases can read all other files.
  bool always_stored = true;
};
using Setting = Option<CallSettings>;

std::span<const Setting> all_settings();

}  // namespace plait::options
