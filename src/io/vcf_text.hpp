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
  double min_quality = 0;
};

std::string vcf_header(const VcfDescription& description);

/// Appends the record's line.
void append_vcf_line(const Variant& variant, const Contig& contig, std::string& text);

}  // namespace plait
