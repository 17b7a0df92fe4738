#pragma once
// Records as lines of text.

#include <string>

#include "plait/detail/types/variant.hpp"
#include "src/output/vcf_header.hpp"

namespace plait {

void append_vcf_line(const Variant& variant, const Contig& contig, const VcfStyle& style, std::string& text);

}  // namespace plait
