#pragma once
// Which of plait's fields a file has, in its header and in its records.

#include <span>

#include "src/io/vcf/block_encoder.hpp"
#include "src/io/vcf/packer.hpp"

namespace plait::output {

/// Which fields a file of calls has.
struct VcfStyle {
  bool gvcf = false;
  bool by_allele = false;
  bool known_ids = false;
  bool sites_only = false;
  bool strand_counts = false;               ///< SB in a VCF; a gVCF always has it
  std::vector<std::string> omitted_fields;  ///< of `omittable_fields`
  vcf::VcfEncoding encoding;
  vcf::BlockStyle blocks;
  std::vector<int> columns;  ///< the samples in the order of the file's columns; empty for their own
};

/// The fields that only describe a call. A sample's field has FORMAT/ before its name.
std::span<const std::string_view> omittable_fields();

/// The header lines that define the filters and the fields.
std::string field_definitions(const VcfStyle& style, double min_quality);
/// A header line for each GQ band between the `bounds`.
std::string band_lines(std::span<const int> bounds);

/// The GT and FILTER columns, for reports.
std::string genotype_text(const SampleCall& call);
std::string filter_text(const Variant& variant);

/// It has views of `variant` and of `style`.
vcf::VcfRecord record_of(const Variant& variant, const VcfStyle& style);

}  // namespace plait::output
