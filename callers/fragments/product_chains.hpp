#pragma once
// The innermost loops of genotyping: products of likelihoods over all fragments. Rows are multiplied in four chains,
// which a CPU holds in one vector and a GPU gives to four lanes. Each chain has the same operations either way, so the
// results have the same bits.

#include <cstring>

#include "callers/fragments/columns.hpp"
#include "plait/detail/base/wide.hpp"

namespace plait::fragments {

inline constexpr int kChains = 4;

/// A row's factor is `other + own * weight * (the sum of its likelihoods on the members)`. That is a weighted mean of
/// the fragment's likelihoods, and so is 1 in the padding of a column.
struct Factors {
  Columns likelihoods;
  std::span<const int> members;
  double weight;
  const double* own;    ///< a column, or null for ones
  const double* other;  ///< a column; null for zeros, and then so is `own`
  /// Null, or for two members a column of the first's weights. They are between 0 and 2, and the second has the rest.
  const double* first_weights = nullptr;
};

/// `Real` is a double for one chain, or a vector of all. Vectors must not pass between functions that are not inlined,
/// because AVX2 changes how they are passed.
template <class Real>
[[gnu::always_inline]] PLAIT_HD inline Real load_rows(const double* first) {
  if constexpr (sizeof(Real) == sizeof(double)) {
    return *first;
  } else {
    Real rows;
    std::memcpy(&rows, first, sizeof(rows));
    return rows;
  }
}

/// `kMembers` is their number, or 0 for any. After each block of rows, `rescale(product)` must take out the exponents.
template <class Real, int kMembers, class Rescale>
[[gnu::always_inline]] PLAIT_HD inline Real multiply_blocks(const Factors factors, int chain, Rescale& rescale) {
  // A factor is at least a fifth of kMinLikelihood, so a chain can take its share of this many without underflow.
  constexpr int kBlockRows = 64;
  const double* first = factors.likelihoods[factors.members[0]];
  const double* last = factors.likelihoods[factors.members.back()];
  const int rows = factors.likelihoods.rows();
  Real product = Real() + 1;
  for (int block = 0; block < rows; block += kBlockRows) {
    for (int step = block; step < min_of(rows, block + kBlockRows); step += kColumnStep) {
      std::array<Real, kColumnStep / kChains> values;
      for (int half = 0; half < size_of(values); ++half) {
        const int row = step + (half * kChains) + chain;
        Real value = load_rows<Real>(first + row);
        if (kMembers == 2 && factors.first_weights != nullptr) {
          const Real weight = load_rows<Real>(factors.first_weights + row);
          value = (value * weight) + (load_rows<Real>(last + row) * (2 - weight));
        } else if (kMembers == 2) {
          value += load_rows<Real>(last + row);
        }
        for (int i = 1; kMembers == 0 && i < size_of(factors.members); ++i)
          value += load_rows<Real>(factors.likelihoods[factors.members[i]] + row);
        value *= factors.weight;
        if (factors.own != nullptr) value *= load_rows<Real>(factors.own + row);
        if (factors.other != nullptr) value += load_rows<Real>(factors.other + row);
        values[half] = value;
      }
      product *= values[0] * values[1];
    }
    rescale(product);
  }
  return product;
}

template <class Real, class Rescale>
[[gnu::always_inline]] PLAIT_HD inline Real multiply_rows(const Factors& factors, int chain, Rescale& rescale) {
  if (factors.members.size() == 1) return multiply_blocks<Real, 1>(factors, chain, rescale);
  return factors.members.size() == 2 ? multiply_blocks<Real, 2>(factors, chain, rescale)
                                     : multiply_blocks<Real, 0>(factors, chain, rescale);
}

/// There must be a member.
PLAIT_OUTLINED inline Wide multiply_chain(const Factors factors, int chain) {
  i64 exponent = 0;
  const auto rescale = [&](double& product) {
    exponent += exponent_of(product);
    product = mantissa_of(product);
  };
  const auto mantissa = multiply_rows<double>(factors, chain, rescale);
  return Wide(mantissa, exponent);
}

PLAIT_HD inline Wide join_chains(const Wide* chains) { return (chains[0] * chains[2]) * (chains[1] * chains[3]); }

/// The same as joining the chains, but with the CPU's vector instructions.
Wide multiply_all_chains(const Factors& factors);

}  // namespace plait::fragments
