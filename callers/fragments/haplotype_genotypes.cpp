#include "callers/fragments/haplotype_genotypes.hpp"

#include "plait/detail/base/multisets.hpp"

namespace plait::fragments {

void HaplotypeGenotypes::list(int haplotypes, int ploidy) {
  count_ = static_cast<int>(multiset_count(haplotypes, ploidy));
  if (ploidy == ploidy_ && size_of(members_) >= count_ * ploidy) return;
  ploidy_ = ploidy;
  members_.clear();
  each_multiset(haplotypes, ploidy,
                [&](std::span<const int> members) { members_.insert(members_.end(), members.begin(), members.end()); });
}

void genotype_likelihoods(const Fragments& fragments, std::span<const int> members, std::span<Wide> likelihoods,
                          const Mixtures* mixtures, Mixture overall) {
  multiply_genotypes(fragments.likelihoods(), members, mixtures, likelihoods);
  if (!fragments.have_duplications() || members.empty()) return;
  const std::size_t ploidy = members.size() / likelihoods.size();
  for (std::size_t index = 0; index < likelihoods.size(); ++index) {
    const double duplicated = fragments.mean_duplicated(members.subspan(index * ploidy, ploidy));
    likelihoods[index] *= fragments.exposure(overall.other + (overall.own * duplicated));
  }
}

}  // namespace plait::fragments
