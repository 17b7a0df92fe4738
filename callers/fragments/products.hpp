#pragma once
// The likelihoods of genotypes, with and without artefacts, as products over the fragments.

#include "callers/fragments/product_chains.hpp"

namespace plait::fragments {

/// With artefacts, a fragment's likelihood is `own` times its mean over the genotype's haplotypes, plus `other`.
struct Mixture {
  double own = 1;
  double other = 0;
};

/// A view of a Mixture for each fragment. They are unset until `reset`.
class Mixtures {
 public:
  PLAIT_HD Mixtures(Workspace& memory, int fragments) : columns_(memory, 2, fragments) {}

  /// Starts without any artefact.
  template <LaneGroup Lanes>
  PLAIT_HD void reset(Lanes lanes) const {
    lanes.each(columns_.rows(), [own = own(), other = other()](int row) {
      own[row] = 1;
      other[row] = 0;
    });
  }

  /// Gives a `share` of what is still the genotype's own to a column of `likelihoods`, in all fragments or a `group`.
  template <LaneGroup Lanes>
  PLAIT_OUTLINED void add(Lanes lanes, const double* likelihoods, double share, FragmentSet group = {}) const {
    lanes.each(columns_.rows(), [=, own = own(), other = other()](int row) {
      if (group.words != nullptr && !group.has(row)) return;
      other[row] += own[row] * share * likelihoods[row];
      own[row] *= 1 - share;
    });
  }

  [[nodiscard]] PLAIT_HD double* own() const { return columns_[0]; }
  [[nodiscard]] PLAIT_HD double* other() const { return columns_[1]; }

 private:
  Columns columns_;
};

/// Sets each of `products` from `factors_of(index)`.
template <LaneGroup Lanes, class FactorsOf>
PLAIT_HD void multiply(Lanes lanes, Workspace memory, std::span<Wide> products, FactorsOf factors_of) {
  if constexpr (Lanes::kWidth == 1) {
    for (int index = 0; index < size_of(products); ++index) products[index] = multiply_all_chains(factors_of(index));
  } else {
    constexpr int kAtOnce = Lanes::kWidth / kChains;
    Wide* chains = memory.take<Wide>(Lanes::kWidth).data();
    for (int first = 0; first < size_of(products); first += kAtOnce) {
      const int count = min_of(kAtOnce, size_of(products) - first);
      lanes.each(count * kChains,
                 [&](int i) { chains[i] = multiply_chain(factors_of(first + (i / kChains)), i % kChains); });
      lanes.each(count, [&](int i) { products[first + i] = join_chains(chains + (std::ptrdiff_t{i} * kChains)); });
    }
  }
}

/// Those of a genotype's likelihood. `mixtures` may be null.
PLAIT_HD inline Factors genotype_factors(Columns likelihoods, std::span<const int> members, const Mixtures* mixtures,
                                         const double* first_weights = nullptr) {
  return {likelihoods,
          members,
          1.0 / size_of(members),
          mixtures == nullptr ? nullptr : mixtures->own(),
          mixtures == nullptr ? nullptr : mixtures->other(),
          first_weights};
}

/// With phased fragments, either of a diploid's haplotypes may be on the first chromosome. `set(weights, products)`
/// sets the products for one column of `chromosomes`, and this takes the mean of both. There are no columns without
/// phase.
template <LaneGroup Lanes, class Set>
PLAIT_HD void for_either_order(Lanes lanes, Workspace memory, Columns chromosomes, std::span<Wide> products, Set set) {
  const bool is_phased = chromosomes.rows() > 0;
  const std::span<Wide> swapped = is_phased ? memory.take<Wide>(products.size()) : products;
  for (int order = 0; order <= int{is_phased}; ++order)
    set(memory, is_phased ? chromosomes[order] : nullptr, order == 0 ? products : swapped);
  if (!is_phased) return;
  lanes.each(size_of(products), [=](int index) {
    products[index] += swapped[index];
    products[index] *= Wide(0.5);
  });
}

/// A genotype with its artefacts so far, and one more haplotype that may take a share of its fragments.
struct Admixture {
  Columns likelihoods;
  std::span<const int> members;
  const Mixtures* mixtures;
  int haplotype;
  FragmentSet group{};                    ///< if it has words, the share is of only these fragments
  const double* first_weights = nullptr;  ///< as in Factors
};

/// Sets the likelihood of the admixture for each of `shares`. `work` has two columns.
template <LaneGroup Lanes>
PLAIT_HD void multiply_admixture(Lanes lanes, Workspace memory, const Admixture& admixture, Columns work,
                                 const double* shares, std::span<Wide> products) {
  double* gains = work[0];
  double* without = work[1];
  const double weight = 1.0 / size_of(admixture.members);
  const double* first = admixture.likelihoods[admixture.members[0]];
  if (const double* weights = admixture.first_weights; weights != nullptr) {
    lanes.each(work.rows(), [=, last = admixture.likelihoods[admixture.members[1]]](int row) {
      without[row] = (first[row] * weights[row]) + (last[row] * (2 - weights[row]));
    });
  } else {
    lanes.each(work.rows(), [=](int row) { without[row] = first[row]; });
    for (const int member : admixture.members.subspan(1))
      lanes.each(work.rows(), [=, next = admixture.likelihoods[member]](int row) { without[row] += next[row]; });
  }
  const double* added = admixture.likelihoods[admixture.haplotype];
  lanes.each(work.rows(), [=, own = admixture.mixtures->own(), other = admixture.mixtures->other()](int row) {
    const double mean = without[row] * weight;
    gains[row] = own[row] * (added[row] - mean);
    without[row] = other[row] + (own[row] * mean);
  });
  if (const FragmentSet group = admixture.group; group.words != nullptr)
    lanes.each(work.rows(), [=](int row) { gains[row] *= static_cast<int>(group.has(row)); });
  static constexpr int kGains = 0;
  multiply(lanes, memory, products,
           [&](int index) { return Factors{work, {&kGains, 1}, shares[index], nullptr, without}; });
}

}  // namespace plait::fragments
