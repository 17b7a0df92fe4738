#pragma once
// Changes to how a finished record spells and lists its alleles.

#include <span>
#include <string_view>
#include <utility>

#include "plait/detail/types/variant.hpp"

namespace plait {

/// REF and one ALT without the last bases that they share, so that the allele reads the same in any record at its POS.
inline std::pair<std::string_view, std::string_view> minimal_allele(std::string_view ref, std::string_view alt) {
  while (ref.size() > 1 && alt.size() > 1 && ref.back() == alt.back()) {
    ref.remove_suffix(1);
    alt.remove_suffix(1);
  }
  return {ref, alt};
}

/// Removes the first and last bases that all spelt alleles share, as far as each keeps one.
void trim_alleles(Variant& record);

/// Lists the alleles `order` in place of the old ones. They include all that are called, and one may stand twice.
void relist_alleles(Variant& record, std::span<const int> order);

/// Writes a haploid call over this many alleles as the homozygous diploid one. No heterozygote is the second likeliest.
void code_as_diploid(SampleCall& call, int alleles);

}  // namespace plait
