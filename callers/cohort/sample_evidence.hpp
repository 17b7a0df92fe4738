#pragma once
// What each sample's gVCF says about a site's alleles. An allele that a record does not list gets the likelihoods of
// its <NON_REF>. Here `*` counts as REF, since neither is an ALT of this site; the deletion has a site of its own.

#include <memory>

#include "callers/cohort/cohort_sites.hpp"

namespace plait::cohort {

using Alleles = boost::container::small_vector<int, 4>;

inline std::span<int> as_span(Alleles& alleles) { return {alleles.data(), alleles.size()}; }
inline std::span<const int> as_span(const Alleles& alleles) { return {alleles.data(), alleles.size()}; }

/// Stands for `*` in a list of a site's alleles.
inline constexpr int kSpanned = kMaxAlternates + 1;

/// A likelihood stops at this share of the sample's best, which no prior can make up for.
inline constexpr float kLeastLikelihood = 1e-30;

struct SampleEvidence {
  int ploidy = 2;
  /// The source of the likelihoods: a record that starts at the site or before it, or else the block.
  const Variant* record = nullptr;
  const RefCall* block = nullptr;
  /// A record at the site whose GT shows an allele that the sample's own call rejected as an artefact.
  const Variant* rejection = nullptr;
  /// False if the likelihoods are all equal, or leave out an allele that the sample has. It then gets no call.
  bool has_data = false;

  /// The sample's own call, if it has one at this site, over the site's alleles and ascending.
  Alleles own_genotype;
  /// The part of a call's chance of error that is not from too few reads, but from artefacts and mismapping.
  double doubt = 0;
  /// The Phred posterior of no ALT from the likelihoods alone, less the call's own QUAL.
  double quality_lost_to_artefacts = 0;

  std::size_t first_likelihood = 0;

  [[nodiscard]] bool starts_at(int pos) const { return record != nullptr && record->pos == pos; }
  /// The copies of ALTs and of `*` in the likeliest genotype of the sample's record at `pos`, if it has one.
  [[nodiscard]] std::pair<int, int> own_copies(int pos) const;
};

/// The genotypes of some alleles at one ploidy, in VCF's order.
class Genotypes {
 public:
  Genotypes(int alleles, int ploidy);

  [[nodiscard]] int count() const { return size_of(orderings_); }
  [[nodiscard]] std::span<const int> operator[](int genotype) const {
    return std::span(members_).subspan(static_cast<std::size_t>(genotype) * ploidy_, ploidy_);
  }
  /// In how many orders the genotype's alleles can lie on the chromosomes.
  [[nodiscard]] double orderings(int genotype) const { return orderings_[genotype]; }

 private:
  int ploidy_;
  std::vector<int> members_;
  std::vector<double> orderings_;
};

/// Each sample's likelihoods for 0 to `ploidy` copies of one allele. A sample without data has ploidy 0.
class CopyLikelihoods {
 public:
  void add(std::span<const double> by_copies);

  [[nodiscard]] int samples() const { return size_of(starts_) - 1; }
  [[nodiscard]] std::span<const float> of(int sample) const {
    return std::span(values_).subspan(starts_[sample], starts_[sample + 1] - starts_[sample]);
  }

 private:
  std::vector<float> values_;
  std::vector<u32> starts_ = {0};
};

class SiteEvidence {
 public:
  /// `index` is the site's among those of its cell.
  SiteEvidence(const CohortSite& site, int index, std::span<const SampleGvcf> samples);

  [[nodiscard]] const CohortSite& site() const { return *site_; }
  [[nodiscard]] std::span<const SampleEvidence> samples() const { return samples_; }
  [[nodiscard]] const Genotypes& genotypes(int ploidy) const;

  /// By genotype, and at most 1. They include what the sample's own call knew beyond its PLs.
  [[nodiscard]] std::span<const float> likelihoods(int sample) const;
  /// -10 log10 of the likelihood of having no ALT, which unlike those has no floor.
  [[nodiscard]] double phred_of_reference(int sample) const { return reference_phreds_[sample]; }

  /// The other alleles of a genotype are drawn by their first guess of frequency.
  [[nodiscard]] CopyLikelihoods of_allele(int allele) const;

  /// The prior of a genotype in a sample that is called alone, from the neutral frequency spectrum.
  [[nodiscard]] double prior_alone(int ploidy, int genotype) const;

  /// A sample's PL for the `listed` alleles, without any prior, and not shifted to start at 0.
  void find_pls(const SampleEvidence& sample, std::span<const int> listed, std::vector<int>& pls) const;
  /// For each allele of the sample's record, the index in `listed` that it counts for, or -1. <NON_REF> gets the
  /// size of `listed`.
  [[nodiscard]] Alleles columns_of(const Variant& record, std::span<const int> listed) const;

 private:
  void find_source(const SampleGvcf& gvcf, int index, SampleEvidence& sample) const;
  void find_block_pls(const RefCall& block, std::span<const int> listed, std::vector<int>& pls) const;
  void follow_own_call(SampleEvidence& sample, std::span<double> phreds) const;

  const CohortSite* site_;
  bool has_only_snps_;
  mutable std::array<std::unique_ptr<Genotypes>, kMaxPloidy + 1> genotypes_;
  std::vector<SampleEvidence> samples_;
  std::vector<float> likelihoods_;
  std::vector<double> reference_phreds_;
};

/// GT, or the genotype with the best likelihood in a file without GT. It is empty for a record of rejected alleles.
std::vector<int> likeliest_genotype(const Variant& record);

/// How many of the chromosomes in `genotype` have the base at `pos` deleted by one of the record's alleles.
int deleted_copies(const Variant& record, std::span<const int> genotype, int pos);

}  // namespace plait::cohort
