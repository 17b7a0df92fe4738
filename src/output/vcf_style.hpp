#pragma once
// Which of plait's fields a file has, in its header and in its records.

#include <span>

#include "src/io/vcf/block_encoder.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait::output {

struct VcfStyle {
  bool gvcf = false;
  bool by_allele = false;
  bool known_ids = false;
  bool is_cohort = false;
  bool has_pedigree = false;
  bool local_alleles = false;
  bool low_fractions = false;
  bool sites_only = false;
  bool strand_counts = false;               ///< SB in a VCF; a gVCF always has it
  std::vector<std::string> omitted_fields;  ///< of `omittable_fields`
  vcf::VcfEncoding encoding;
  vcf::BlockStyle blocks;
  std::vector<int> columns;  ///< the sample in each column; empty for the samples' own order
};

/// The fields that --omit-fields accepts. FORMAT fields have the prefix FORMAT/.
std::span<const std::string_view> omittable_fields();

/// The header lines that define the filters and the fields.
std::string field_definitions(const VcfStyle& style, double min_quality);
/// A header line for each GQ band between the `bounds`.
std::string band_lines(std::span<const int> bounds);

/// The GT and FILTER columns, for reports.
std::string genotype_text(const SampleCall& call);
std::string filter_text(const Variant& variant);

/// The result has views into `variant` and `style`.
vcf::VcfRecord record_of(const Variant& variant, const VcfStyle& style);

}  // namespace plait::output
