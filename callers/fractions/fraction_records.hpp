#pragma once

#include "callers/fractions/allele_verdict.hpp"

namespace plait::fractions {

/// Gives the finished germline `records` their FORMAT/AF, and adds a record for each allele that they lack. One that
/// passes takes the place of a record that rejected it for its low fraction. Both lists are sorted.
void add_fraction_records(std::span<const TestedAllele> alleles, int contig, std::vector<Variant>& records);

}  // namespace plait::fractions
