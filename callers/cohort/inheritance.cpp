#include "callers/cohort/inheritance.hpp"

#include <numeric>

#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

/// A sweep over the couples carries evidence down or up the whole pedigree, and this many reach distant cousins.
constexpr int kMaxSweeps = 6;
/// Keeps a message's weights positive, so that it can be divided out again.
constexpr double kLeastWeight = 1e-60;

using Distribution = std::vector<double>;

void normalise(Distribution& weights) {
  const double total = std::reduce(weights.begin(), weights.end());
  for (double& weight : weights) weight = std::max(kLeastWeight, weight / total);
}

/// What a parent passes on.
struct Gametes {
  std::vector<u64> alleles;  ///< by genotype: the set that it has
  Distribution chances;      ///< [genotype][allele]

  Gametes(int ploidy, std::span<const double> stray) {
    each_multiset(size_of(stray), ploidy, [&](std::span<const int> genotype) {
      u64& set = alleles.emplace_back();
      for (int allele = 0; allele < size_of(stray); ++allele) {
        const auto copies = static_cast<double>(std::ranges::count(genotype, allele));
        set |= copies > 0 ? bit(allele) : 0;
        chances.push_back(ploidy == 0 ? 1.0 / size_of(stray) : (copies / ploidy) + stray[allele]);
      }
    });
  }
};

/// The factor of one couple and their children, with its last message to each of them.
class CoupleFactor {
 public:
  CoupleFactor(const Couple& couple, std::span<const double> stray, std::span<Relative> members)
      : alleles_(size_of(stray)),
        father_(members[couple.father].ploidy, stray),
        mother_(members[couple.mother].ploidy, stray),
        people_{&members[couple.father], &members[couple.mother]} {
    for (const int child : couple.children) people_.push_back(&members[child]);
    for (const Relative* person : people_) messages_.emplace_back(person->weights.size(), 1.0);
  }

  void update() {
    for (std::size_t index = 0; index < people_.size(); ++index) {
      Distribution& weights = people_[index]->weights;
      std::ranges::transform(weights, messages_[index], weights.begin(), std::divides());
      normalise(weights);
      std::ranges::fill(messages_[index], 0);
    }
    // For each pair of the parents' genotypes: how well it explains each child, and its posterior.
    const std::size_t mothers = mother_.alleles.size();
    const std::size_t pairs = father_.alleles.size() * mothers;
    std::vector<Distribution> fits(people_.size());
    Distribution posteriors(pairs);
    for (std::size_t pair = 0; pair < pairs; ++pair)
      posteriors[pair] = people_[0]->weights[pair / mothers] * people_[1]->weights[pair % mothers];
    for (std::size_t child = 2; child < people_.size(); ++child) {
      fits[child].resize(pairs);
      each_birth(child, [&](std::size_t pair, int genotype, double chance, bool /*is_new*/) {
        fits[child][pair] += chance * people_[child]->weights[genotype];
      });
      std::ranges::transform(posteriors, fits[child], posteriors.begin(), std::multiplies());
      const double total = std::reduce(posteriors.begin(), posteriors.end());
      for (double& posterior : posteriors) posterior /= total;
    }
    for (std::size_t pair = 0; pair < pairs; ++pair) {
      messages_[0][pair / mothers] += posteriors[pair] / people_[0]->weights[pair / mothers];
      messages_[1][pair % mothers] += posteriors[pair] / people_[1]->weights[pair % mothers];
    }
    for (std::size_t child = 2; child < people_.size(); ++child) {
      Relative& person = *people_[child];
      person.new_allele = 0;
      each_birth(child, [&](std::size_t pair, int genotype, double chance, bool is_new) {
        const double weight = chance * posteriors[pair] / fits[child][pair];
        messages_[child][genotype] += weight;
        person.new_allele += is_new ? weight * person.weights[genotype] : 0;
      });
    }
    for (std::size_t index = 0; index < people_.size(); ++index) {
      Distribution& weights = people_[index]->weights;
      normalise(messages_[index]);
      std::ranges::transform(weights, messages_[index], weights.begin(), std::multiplies());
    }
  }

 private:
  /// Calls `visit(pair, genotype, chance, is_new)` for each pair of the parents' genotypes and each pair of gametes.
  template <class Visit>
  void each_birth(std::size_t child, Visit visit) const {
    const int ploidy = people_[child]->ploidy;
    const bool has_maternal = ploidy > 0 && people_[1]->ploidy > 0;
    const bool has_paternal = ploidy > (has_maternal ? 1 : 0);
    const std::size_t mothers = mother_.alleles.size();
    for (int gametes = 0; gametes < alleles_ * alleles_; ++gametes) {
      const int paternal = has_paternal ? gametes / alleles_ : 0;
      const int maternal = has_maternal ? gametes % alleles_ : 0;
      const auto [low, high] = std::minmax(paternal, maternal);
      const int genotype = ploidy == 2 ? (high * (high + 1) / 2) + low : high;
      const u64 own = (has_paternal ? bit(paternal) : 0) | (has_maternal ? bit(maternal) : 0);
      for (std::size_t father = 0; father < father_.alleles.size(); ++father) {
        const double from_father = father_.chances[(father * alleles_) + (gametes / alleles_)];
        const u64 not_paternal = own & ~(has_paternal ? father_.alleles[father] : 0);
        for (std::size_t mother = 0; mother < mothers; ++mother) {
          visit((father * mothers) + mother, genotype,
                from_father * mother_.chances[(mother * alleles_) + (gametes % alleles_)],
                (not_paternal & ~(has_maternal ? mother_.alleles[mother] : 0)) != 0);
        }
      }
    }
  }

  int alleles_;
  Gametes father_;
  Gametes mother_;
  std::vector<Relative*> people_;  ///< the father, the mother, and the children
  std::vector<Distribution> messages_;
};

}  // namespace

void infer_family(const Family& family, std::span<const double> stray, std::span<Relative> members) {
  std::vector<CoupleFactor> factors;
  factors.reserve(family.couples.size());
  for (const Couple& couple : family.couples) factors.emplace_back(couple, stray, members);
  for (int sweep = 0; sweep < std::min(size_of(factors), kMaxSweeps); ++sweep) {
    for (int index = 0; index < size_of(factors); ++index)
      factors[sweep % 2 == 0 ? index : size_of(factors) - 1 - index].update();
  }
  for (Relative& member : members) normalise(member.weights);
}

bool is_mendelian(std::span<const int> father, std::span<const int> mother, std::span<const int> child) {
  const auto has = [](std::span<const int> parent, int allele) { return std::ranges::count(parent, allele) > 0; };
  if (child.size() < 2) return child.empty() || has(mother.empty() ? father : mother, child[0]);
  return (has(father, child[0]) && has(mother, child[1])) || (has(father, child[1]) && has(mother, child[0]));
}

}  // namespace plait::cohort
