#pragma once
// Which haplotypes the fragments favour.

#include "callers/fragments/columns.hpp"

namespace plait::fragments {

/// A fragment supports an allele that explains it this many times better than the next: 10^0.2, as for GATK's AD.
inline constexpr double kDecisiveRatio = 1.585;

/// Finds the fragments that fit `haplotype` more than `ratio` times better than `rival`. Both are columns of `rows`.
void find_favouring(const double* haplotype, const double* rival, int rows, double ratio, std::span<u64> set);

/// Sets a column to each fragment's highest likelihood on a mask of `haplotypes`, or to 0 if the mask is empty.
void find_best(const Columns& likelihoods, u64 haplotypes, double* best);

}  // namespace plait::fragments
