#include "callers/genotype/posteriors.hpp"

#include <boost/container/small_vector.hpp>

#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {
namespace {

/// The prior of a genotype, from the site's own events. A spanning deletion's prior counts at its own site.
Wide genotype_prior(const Site& site, std::span<const int> genotype, const model::HaplotypePriors& priors) {
  const auto events_of = [&](int allele) { return site.is_alternate(allele) ? site.alleles[allele] : 0; };
  WideProduct prior;
  u64 present = 0;
  for (int i = 0; i < size_of(genotype); ++i) {
    int same = 1;
    for (const int earlier : genotype.first(i)) same += events_of(earlier) == events_of(genotype[i]) ? 1 : 0;
    if (same <= i) prior.multiply((i + 1.0) / same);
    present |= events_of(genotype[i]);
  }
  for (; present != 0; present &= present - 1) {
    const int event = lowest_bit(present);
    int copies = 0;
    for (const int allele : genotype) copies += has_bit(events_of(allele), event) ? 1 : 0;
    prior.multiply(priors.of_event(event, copies));
  }
  return prior.value();
}

int diploid_index(int first, int second) {
  const int high = std::max(first, second);
  return (high * (high + 1) / 2) + std::min(first, second);
}

/// The `multiset_index` of the alleles, which are counted and not sorted. A run of one allele adds a difference of
/// sums.
int multiallelic_index(const Site& site, std::span<const int> haplotypes) {
  static const auto sums = [] {
    std::array<std::array<u32, kMaxPloidy + 1>, kMaxHaplotypes> table{};
    for (int allele = 1; allele < kMaxHaplotypes; ++allele) {
      for (int size = 1; size <= kMaxPloidy && multisets_fit(allele, size, kMaxGenotypes); ++size)
        table[allele][size] = table[allele][size - 1] + multiset_count(allele, size);
    }
    return table;
  }();
  int index = 0;
  for (int allele = 1; allele < site.allele_count; ++allele) {
    int before = 0;
    int through = 0;
    for (const int haplotype : haplotypes) {
      before += static_cast<int>(site.allele_of[haplotype] < allele);
      through += static_cast<int>(site.allele_of[haplotype] <= allele);
    }
    index += static_cast<int>(sums[allele][through] - sums[allele][before]);
  }
  return index;
}

/// Calls `visit` with each haplotype genotype and the genotype that it has at the site.
template <class Visit>
void each_site_genotype(const Site& site, const HaplotypeGenotypes& genotypes, Visit visit) {
  const int* members = genotypes.members().data();
  for (int index = 0; genotypes.ploidy() == 2 && index < genotypes.count(); ++index, members += 2)
    visit(index, diploid_index(site.allele_of[members[0]], site.allele_of[members[1]]));
  const std::size_t ploidy = genotypes.ploidy();
  for (int index = 0; ploidy != 2 && index < genotypes.count(); ++index, members += ploidy)
    visit(index, site_genotype(site, {members, ploidy}));
}

/// Adds `terms`, by haplotype genotype, to `sums`, by the site's genotype. They are first summed over the later member
/// alone, since those additions do not wait for each other.
void sum_diploid(const Site& site, std::span<const double> terms, double* sums) {
  std::array<std::array<double, kMaxHaplotypes>, kMaxHaplotypes> by_allele;
  for (int allele = 0; allele < site.allele_count; ++allele) by_allele[allele].fill(0);
  int haplotypes = 0;
  for (; !terms.empty(); terms = terms.subspan(++haplotypes)) {
    std::array<double, kMaxHaplotypes>& partial = by_allele[site.allele_of[haplotypes]];
    for (int first = 0; first <= haplotypes; ++first) partial[first] += terms[first];
  }
  for (int first = 0; first < haplotypes; ++first) {
    for (int allele = 0; allele < site.allele_count; ++allele)
      sums[diploid_index(allele, site.allele_of[first])] += by_allele[allele][first];
  }
}

}  // namespace

void GenotypePosteriors::start(const HaplotypeGenotypes& genotypes, std::span<const Wide> priors,
                               std::span<const Wide> likelihoods) {
  genotypes_ = &genotypes;
  priors_ = priors;
  posteriors_.resize(genotypes.count());
  std::ranges::transform(priors, likelihoods, posteriors_.begin(), std::multiplies());
  evidence_ = normalise();
}

void GenotypePosteriors::scale(Wide factor) {
  for (Wide& posterior : posteriors_) posterior *= factor;
}

Wide GenotypePosteriors::normalise() {
  likeliest_ = static_cast<int>(std::ranges::max_element(posteriors_) - posteriors_.begin());
  const Wide total = sum_of(posteriors_, posteriors_[likeliest_]);
  const Wide factor = Wide(1) / total;
  doubles_.resize(posteriors_.size());
  for (std::size_t index = 0; index < posteriors_.size(); ++index)
    doubles_[index] = (posteriors_[index] *= factor).to_double();
  return total;
}

int site_genotype(const Site& site, std::span<const int> haplotypes) {
  if (haplotypes.size() == 2) return diploid_index(site.allele_of[haplotypes[0]], site.allele_of[haplotypes[1]]);
  if (site.allele_count != 2) return multiallelic_index(site, haplotypes);
  int alts = 0;
  for (const int haplotype : haplotypes) alts += site.allele_of[haplotype];
  return alts;
}

void sum_posteriors(const Site& site, const GenotypePosteriors& posteriors, std::vector<Wide>& sums) {
  /// A smaller sum of doubles may have lost terms that matter, and is done again with Wide numbers.
  constexpr double kLeastExact = 1e-280;
  constexpr int kFewGenotypes = 21;
  const HaplotypeGenotypes& genotypes = posteriors.genotypes();
  const std::span<const double> terms = posteriors.as_doubles();
  boost::container::small_vector<double, 36> doubles(multiset_count(site.allele_count, genotypes.ploidy()));
  if (genotypes.ploidy() == 2 && genotypes.count() > kFewGenotypes) {
    sum_diploid(site, terms, doubles.data());
  } else {
    each_site_genotype(site, genotypes, [&](int index, int at_site) { doubles[at_site] += terms[index]; });
  }
  sums.resize(doubles.size());
  std::ranges::transform(doubles, sums.begin(), [](double sum) { return sum < kLeastExact ? Wide() : Wide(sum); });
  if (std::ranges::min(doubles) >= kLeastExact) return;
  each_site_genotype(site, genotypes, [&](int index, int at_site) {
    if (doubles[at_site] < kLeastExact) sums[at_site] += posteriors.posterior(index);
  });
}

Wide SitePosteriors::other_than(int genotype) const {
  Wide sum;
  for (int other = 0; other < count(); ++other) {
    if (other != genotype) sum += sums_[other];
  }
  return sum;
}

Wide SitePosteriors::without(u64 allele_mask) const {
  Wide sum;
  for (int genotype = 0; genotype < count(); ++genotype) {
    u64 present = 0;
    for (const int allele : alleles(genotype)) present |= bit(allele);
    if ((present & allele_mask) == 0) sum += sums_[genotype];
  }
  return sum;
}

Wide SitePosteriors::no_variant() const {
  const int last = site_->allele_count - 1;
  return site_->is_alternate(last) ? sums_[0] : without(~(bit(0) | bit(last)));
}

Wide SitePosteriors::likelihood(int genotype) const {
  return sums_[genotype] / genotype_prior(*site_, alleles(genotype), *priors_);
}

}  // namespace plait::genotype
