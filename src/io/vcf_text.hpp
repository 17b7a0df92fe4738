#pragma once
// Records as lines of text.

#include <string>

#include "plait/detail/variant.hpp"
#include "src/io/vcf_header.hpp"

namespace plait {

void append_vcf_line(const Variant& variant, const Contig& contig, const VcfStyle& style, std::string& text);

/// A reference record of a gVCF. `call` is over the reference and any other allele.
struct BlockLine {
  Range range;
  char base = 'N';
  int min_depth = 0;
  bool has_end = true;  ///< a single base at base-pair resolution has AD instead
};

void append_block_line(const BlockLine& block, const SampleCall& call, const Contig& contig, const VcfStyle& style,
                       std::string& text);

}  // namespace plait
