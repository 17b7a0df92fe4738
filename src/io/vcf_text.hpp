#pragma once

#include <span>
#include <string>

#include "plait/detail/variant.hpp"
#include "src/regions/contig.hpp"

namespace plait {

struct VcfDescription {
  std::span<const Contig> contigs;
  std::span<const std::string> samples;
  std::string reference_path;
  std::string command_line;
};

/// Text from the user stays on its one header line.
std::string one_line(std::string text);

/// What stands before and after the definitions of a file's filters and fields.
inline constexpr const char* kVcfHeaderStart =
    "##fileformat=VCFv4.2\n##FILTER=<ID=PASS,Description=\"All filters passed\">\n";
std::string vcf_header_end(const VcfDescription& description);

/// The header of a file of calls.
std::string vcf_header(const VcfDescription& description, double min_quality, const std::string& model_lines);

/// Appends the record's line.
void append_vcf_line(const Variant& variant, const Contig& contig, std::string& text);

}  // namespace plait
