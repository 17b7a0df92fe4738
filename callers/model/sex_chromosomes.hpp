#pragma once
// Tells the sex chromosomes and the mitochondrial genome among a reference's contigs.

#include <array>
#include <optional>

#include "plait/detail/types/contig.hpp"

namespace plait::model {

struct SexChromosome {
  const char* build;  ///< null for a contig that is only named like one
  bool is_y;
  int length;
  std::array<Range, 2> pseudoautosomal;
};

/// A human build is known by the contig's length. An autosome gives nothing.
std::optional<SexChromosome> sex_chromosome(const Contig& contig);

/// By its name.
bool is_mitochondrial(std::string_view contig);

inline bool is_autosome(const Contig& contig) { return !sex_chromosome(contig) && !is_mitochondrial(contig.name); }

}  // namespace plait::model
