#pragma once
// Records as lines of text.

#include <string>

#include "plait/detail/variant.hpp"
#include "src/io/vcf_header.hpp"

namespace plait {

void append_vcf_line(const Variant& variant, const Contig& contig, const VcfStyle& style, std::string& text);

}  // namespace plait
