#include "callers/fragments/products.hpp"

#include "callers/fragments/lanes.hpp"

namespace plait::fragments {
namespace {

/// A factor is at least a fifth of kMinLikelihood, so a lane can take those of this many rows without underflow.
constexpr int kBlockRows = kSetWordBits;

/// A product in each lane. `rescale` must follow each block of rows.
struct LaneProduct {
  Lanes mantissas = Lanes() + 1;
  IntegerLanes exponents{};

  PLAIT_LANES_INLINE void rescale() {
    using Bits [[gnu::vector_size(sizeof(Lanes))]] = u64;
    const auto bits = reinterpret_cast<Bits>(mantissas);
    exponents += reinterpret_cast<IntegerLanes>(bits >> Wide::kMantissaBits) - Wide::kExponentBias;
    mantissas = reinterpret_cast<Lanes>((bits & Wide::kMantissaMask) | Wide::kBitsOfOne);
  }

  [[nodiscard]] PLAIT_LANES_INLINE Wide total() const {
    return Wide((mantissas[0] * mantissas[2]) * (mantissas[1] * mantissas[3]),
                (exponents[0] + exponents[2]) + (exponents[1] + exponents[3]));
  }
};

/// Gives the mean likelihood on a genotype's members.
struct AnyPloidy {
  const Columns* likelihoods;
  std::span<const int> members;
  double share = 1.0 / size_of(members);

  [[nodiscard]] PLAIT_LANES_INLINE Lanes mean(int row) const {
    Lanes sum{};
    for (const int member : members) sum += load_lanes((*likelihoods)[member] + row);
    return sum * share;
  }
};

/// Gives the same for two members, without a loop.
struct Diploid {
  const double* first;
  const double* second;

  Diploid(const Columns* likelihoods, std::span<const int> members)
      : first((*likelihoods)[members[0]]), second((*likelihoods)[members[1]]) {}
  [[nodiscard]] PLAIT_LANES_INLINE Lanes mean(int row) const {
    return (load_lanes(first + row) + load_lanes(second + row)) * 0.5;
  }
};

template <class Genotype, bool kIsMixed>
PLAIT_LANES_INLINE void multiply_each(const Columns& likelihoods, std::span<const int> members,
                                      const Mixtures* mixtures, std::span<Wide> products) {
  const std::size_t ploidy = members.size() / products.size();
  const int rows = likelihoods.rows();
  const double* own = kIsMixed ? mixtures->own() : nullptr;
  const double* other = kIsMixed ? mixtures->other() : nullptr;
  for (std::size_t index = 0; index < products.size(); ++index) {
    const Genotype genotype{&likelihoods, members.subspan(index * ploidy, ploidy)};
    LaneProduct product;
    for (int block = 0; block < rows; block += kBlockRows) {
      for (int row = block; row < std::min(rows, block + kBlockRows); row += 2 * kLanes) {
        const Lanes low = genotype.mean(row);
        const Lanes high = genotype.mean(row + kLanes);
        if constexpr (kIsMixed) {
          product.mantissas *= (load_lanes(other + row) + (load_lanes(own + row) * low)) *
                               (load_lanes(other + row + kLanes) + (load_lanes(own + row + kLanes) * high));
        } else {
          product.mantissas *= low * high;
        }
      }
      product.rescale();
    }
    products[index] = product.total();
  }
}

/// An empty `group` stands for all fragments.
template <class Genotype, std::size_t kCount>
PLAIT_LANES_INLINE std::array<Wide, kCount> multiply_shares(const Admixture& admixture,
                                                            const std::array<double, kCount>& shares,
                                                            FragmentSet group) {
  const Genotype genotype{admixture.likelihoods, admixture.members};
  const double* added = (*admixture.likelihoods)[admixture.haplotype];
  const double* own = admixture.mixtures->own();
  const double* other = admixture.mixtures->other();
  const int rows = admixture.likelihoods->rows();
  std::array<LaneProduct, kCount> products;
  for (int block = 0; block < rows; block += kBlockRows) {
    IntegerLanes bits = kLaneBits;
    const auto in_group = static_cast<i64>(group.empty() ? 0 : group[block / kBlockRows]);
    for (int row = block; row < std::min(rows, block + kBlockRows); row += kLanes, bits <<= kLanes) {
      const Lanes mean = genotype.mean(row);
      const Lanes without = load_lanes(other + row) + (load_lanes(own + row) * mean);
      Lanes gain = load_lanes(own + row) * (load_lanes(added + row) - mean);
      if (!group.empty()) gain = (bits & in_group) == 0 ? Lanes() : gain;
      for (std::size_t k = 0; k < kCount; ++k) products[k].mantissas *= without + (shares[k] * gain);
    }
    for (LaneProduct& product : products) product.rescale();
  }
  std::array<Wide, kCount> totals;
  for (std::size_t k = 0; k < kCount; ++k) totals[k] = products[k].total();
  return totals;
}

}  // namespace

PLAIT_WITH_AVX2 void Mixtures::add(const double* likelihoods, double share) {
  for (int row = 0; row < own_.rows(); row += kLanes) {
    const Lanes before = load_lanes(own_[0] + row);
    store_lanes(load_lanes(other_[0] + row) + (before * share * load_lanes(likelihoods + row)), other_[0] + row);
    store_lanes(before * (1 - share), own_[0] + row);
  }
}

void Mixtures::add(const double* likelihoods, double share, FragmentSet group) {
  each_fragment(group, [&](int fragment) {
    other_[0][fragment] += own_[0][fragment] * share * likelihoods[fragment];
    own_[0][fragment] *= 1 - share;
  });
}

PLAIT_WITH_AVX2 void multiply_genotypes(const Columns& likelihoods, std::span<const int> members,
                                        const Mixtures* mixtures, std::span<Wide> products) {
  const bool is_diploid = members.size() == 2 * products.size();
  if (members.empty()) {
    std::ranges::fill(products, Wide(1));
  } else if (mixtures == nullptr) {
    is_diploid ? multiply_each<Diploid, false>(likelihoods, members, mixtures, products)
               : multiply_each<AnyPloidy, false>(likelihoods, members, mixtures, products);
  } else {
    is_diploid ? multiply_each<Diploid, true>(likelihoods, members, mixtures, products)
               : multiply_each<AnyPloidy, true>(likelihoods, members, mixtures, products);
  }
}

PLAIT_WITH_AVX2 std::array<Wide, 6> multiply_admixture(const Admixture& admixture,
                                                       const std::array<double, 6>& shares) {
  return admixture.members.size() == 2 ? multiply_shares<Diploid>(admixture, shares, {})
                                       : multiply_shares<AnyPloidy>(admixture, shares, {});
}

PLAIT_WITH_AVX2 std::array<Wide, 3> multiply_admixture(const Admixture& admixture, const std::array<double, 3>& shares,
                                                       FragmentSet group) {
  return admixture.members.size() == 2 ? multiply_shares<Diploid>(admixture, shares, group)
                                       : multiply_shares<AnyPloidy>(admixture, shares, group);
}

}  // namespace plait::fragments
