#pragma once

#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"

namespace plait::vcf {

struct VcfDescription {
  std::span<const Contig> contigs;
  std::span<const std::string> samples;  ///< none for a file of sites
  std::string reference_path;
  std::string command_line;
};

/// Replaces control characters with spaces, so that the user's text cannot break a header line.
std::string one_line(std::string text);

/// The header before and after the definitions of the filters and fields.
inline constexpr const char* kVcfHeaderStart =
    "##fileformat=VCFv4.2\n##FILTER=<ID=PASS,Description=\"All filters passed\">\n";
std::string vcf_header_end(const VcfDescription& description);

std::string contig_line(const Contig& contig);
std::string column_titles(std::span<const std::string> samples);

/// Throws if a contig of `source` has a name that would break a header line or a record.
void require_vcf_names(const std::string& source, std::span<const Contig> contigs);

}  // namespace plait::vcf
