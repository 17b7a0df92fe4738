#pragma once
// Makes references and variants from a seed.

#include <string>
#include <vector>

#include "tests/support/random.hpp"

namespace plait::test {

/// `removed` bases at `pos` become `added`, on the chromosomes whose bits are set in `copies`.
struct PlantedVariant {
  int pos = 0;
  int removed = 0;
  std::string added;
  unsigned copies = 1;
};

struct SimulatedContig {
  std::string name;
  std::string bases;
  std::vector<PlantedVariant> variants;  ///< sorted, and not overlapping on any chromosome
};

/// Random bases with a homopolymer or a short tandem repeat about every 400.
std::string random_reference(Random& random, int length);

/// Left-aligned diploid SNPs and indels, about `spacing` apart; those that fall near a repeat change its length.
std::vector<PlantedVariant> random_variants(Random& random, const std::string& reference, int spacing);

/// "POS REF ALT GT" as an unphased VCF record has them, for a variant that overlaps no other.
std::string describe(const PlantedVariant& variant, const std::string& reference);

}  // namespace plait::test
