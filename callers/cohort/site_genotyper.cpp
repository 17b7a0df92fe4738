#include "callers/cohort/site_genotyper.hpp"

#include <numeric>

#include "callers/cohort/inheritance.hpp"
#include "plait/detail/base/multisets.hpp"

namespace plait::cohort {
namespace {

/// For each member, whether it is the child of a couple.
std::vector<bool> children_of(const Family& family) {
  std::vector<bool> is_child(family.members.size());
  for (const Couple& couple : family.couples) {
    for (const int child : couple.children) is_child[child] = true;
  }
  return is_child;
}

/// The mutation rate over the heterozygosity, which for humans are 1.2e-8 and 1e-3 a base.
constexpr double kMutationPerHeterozygosity = 1.2e-5;
/// The share of gametes that look as if they came from anyone, as under a deletion that the parent passed on, or with
/// a wrong pedigree. It keeps confident genotypes from being bent to fit.
constexpr double kUnrelatedGametes = 1e-4;
constexpr int kMaxFamilyAlleles = 8;
/// A family is genotyped over the alleles that some member has with at least this posterior, when called alone.
constexpr double kLeastFamilyPosterior = 1e-9;
/// Mendelian errors are counted among genotypes with GQ 20.
constexpr double kConfidentError = 0.01;

/// GQ 40, which few reads give only if no other family has an ALT; and a heterozygote's likelihood after four.
constexpr double kSurelyReference = 1e-4;
constexpr double kFourReferenceReads = 0.07;

int alt_copies(std::span<const int> genotype) {
  return static_cast<int>(genotype.end() - std::ranges::upper_bound(genotype, 0));
}

class SiteGenotyper {
 public:
  SiteGenotyper(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteLinkage& linkage,
                std::span<const int> deleted)
      : evidence_(&evidence),
        priors_(cohort, evidence, linkage),
        deleted_(deleted),
        ploidy_by_sex_(cohort.ploidy_by_sex.at(contig, evidence.site().range.begin).ploidies) {
    calls_.samples.resize(cohort.size());
  }

  /// A founder's prior is the population's. Linkage tells a child apart from its siblings, so it counts for a child
  /// too.
  void call_family(const Family& family) {
    const int male = ploidy_by_sex_[0];
    const int female = ploidy_by_sex_[1];
    const bool is_autosome = female == 2 && male == 2;
    const bool is_x_or_y = male == 1 && (female == 2 || female == 0);
    if (!is_autosome && !is_x_or_y) return;
    std::vector<int> samples(family.members.size(), -1);
    std::vector<int> with_data;
    for (std::size_t member = 0; member < samples.size(); ++member) {
      const Person& person = family.members[member];
      if (person.sample < 0 || !evidence_->samples()[person.sample].has_data) continue;
      const bool is_known = person.sex != Sex::kUnknown || male == female;
      if (is_known && evidence_->samples()[person.sample].ploidy == ploidy_of(person))
        with_data.push_back(samples[member] = person.sample);
    }
    if (with_data.size() < 2 || evidence_->site().alleles.size() < 2) return;
    std::vector<double> presence(evidence_->site().alleles.size());
    for (const int sample : with_data) {
      call_alone(sample);
      note_alleles(sample, presence);
    }
    const std::vector<int> alleles = likeliest_alleles(presence);
    priors_.leave_out(with_data);
    const std::vector<bool> is_child = children_of(family);
    std::vector<Relative> members;
    members.reserve(samples.size());
    for (std::size_t member = 0; member < samples.size(); ++member)
      members.push_back(relative_of(samples[member], ploidy_of(family.members[member]), is_child[member], alleles));
    std::vector<bool> stay_reference(samples.size());
    for (std::size_t member = 0; member < samples.size(); ++member)
      stay_reference[member] =
          samples[member] >= 0 && !is_child[member] && shows_no_rare_allele(samples[member], members[member]);
    infer_family(family, stray_chances(alleles), members);
    for (const Couple& couple : family.couples) check_children(family, couple, samples, members);
    for (std::size_t member = 0; member < samples.size(); ++member) {
      if (samples[member] >= 0) take_posteriors(samples[member], members[member], alleles, stay_reference[member]);
    }
  }

  SiteCalls finish(const Cohort& cohort) {
    double lost = 0;
    double best_own = 0;
    double summed_own = 0;
    // A singleton's prior is this much lower than in a sample alone. Its artefacts are as much rarer.
    const double rarity =
        cohort.shares_frequencies() ? std::max(0, phred_of((1.0 / cohort.size()) + kPrivateShare)) : 0;
    for (int sample = 0; sample < cohort.size(); ++sample) {
      const SampleEvidence& one = evidence_->samples()[sample];
      if (one.has_data && !calls_.samples[sample].used_relatives) call_alone(sample);
      if (alt_copies(as_span(one.own_genotype)) == 0) continue;
      lost += std::max(0.0, one.quality_lost_to_artefacts - rarity);
      summed_own += one.record->quality;
      if (one.quality_lost_to_artefacts > rarity) best_own = std::max(best_own, one.record->quality);
    }
    calls_.plain_quality = priors_.quality();
    calls_.quality = std::max(calls_.plain_quality - lost, best_own);
    if (cohort.size() == 1 && summed_own > 0) calls_.quality = summed_own;
    // Relatives and linkage may make a call that the frequency alone would not.
    if (lost == 0 && cohort.size() > 1) calls_.quality = std::max(calls_.quality, -10 * std::log10(least_without_alt_));
    return std::move(calls_);
  }

 private:
  [[nodiscard]] int ploidy_of(const Person& person) const { return ploidy_by_sex_[person.sex == Sex::kMale ? 0 : 1]; }

  void call_alone(int sample) {
    priors_.leave_out({&sample, 1});
    priors_.find(sample, evidence_->samples()[sample].ploidy, true, weights_);
    std::ranges::transform(weights_, evidence_->likelihoods(sample), weights_.begin(), std::multiplies());
    choose(sample);
  }

  /// Calls the sample from `weights_`, which become its posteriors.
  void choose(int sample) {
    const SampleEvidence& one = evidence_->samples()[sample];
    const Genotypes& genotypes = evidence_->genotypes(one.ploidy);
    if (deleted_[sample] > 0) {
      // The sample's own record may know better, if its caller writes no `*`.
      const int own = one.own_copies(evidence_->site().range.begin).first;
      for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
        if (alt_copies(genotypes[genotype]) > std::max(own, one.ploidy - deleted_[sample])) weights_[genotype] = 0;
      }
      weights_[0] = std::max(weights_[0], std::numeric_limits<double>::min());
    }
    const auto best = std::ranges::max_element(weights_);
    const double others = std::reduce(weights_.begin(), best) + std::reduce(best + 1, weights_.end());
    const double total = others + *best;
    for (double& weight : weights_) weight /= total;
    calls_.samples[sample].alleles = genotypes[static_cast<int>(best - weights_.begin())];
    calls_.samples[sample].error = others / total;
    least_without_alt_ = std::clamp(weights_[0], double{kLeastLikelihood}, least_without_alt_);
  }

  void note_alleles(int sample, std::span<double> presence) const {
    const Genotypes& genotypes = evidence_->genotypes(evidence_->samples()[sample].ploidy);
    for (int genotype = 0; genotype < genotypes.count(); ++genotype) {
      for (const int allele : genotypes[genotype]) presence[allele] = std::max(presence[allele], weights_[genotype]);
    }
  }

  /// REF and at least one ALT, ascending.
  static std::vector<int> likeliest_alleles(std::span<const double> presence) {
    std::vector<int> alleles(presence.size());
    std::iota(alleles.begin(), alleles.end(), 0);
    std::ranges::stable_sort(alleles.begin() + 1, alleles.end(), std::greater(), [&](int a) { return presence[a]; });
    while (size_of(alleles) > kMaxFamilyAlleles ||
           (alleles.size() > 2 && presence[alleles.back()] < kLeastFamilyPosterior))
      alleles.pop_back();
    std::ranges::sort(alleles);
    return alleles;
  }

  Relative relative_of(int sample, int ploidy, bool is_child, std::span<const int> alleles) {
    priors_.find(sample, ploidy, true, weights_);
    if (is_child) priors_.find(sample, ploidy, false, unlinked_);
    Relative relative{ploidy, {}};
    each_multiset(size_of(alleles), ploidy, [&](std::span<const int> own) {
      const int genotype = remapped_index(own, alleles);
      const double likelihood = sample < 0 ? 1 : evidence_->likelihoods(sample)[genotype];
      relative.weights.push_back(likelihood * weights_[genotype] / (is_child ? unlinked_[genotype] : 1));
    });
    return relative;
  }

  /// A founder with several reads, and no sign of an allele that hardly anyone has, is not given it for a child's sake.
  /// That would hide a new mutation. GQ and DQ show the doubt instead.
  [[nodiscard]] bool shows_no_rare_allele(int sample, const Relative& founder) const {
    const std::span<const float> likelihoods = evidence_->likelihoods(sample);
    return std::ranges::max(likelihoods.subspan(1)) <= kFourReferenceReads * likelihoods[0] &&
           std::reduce(founder.weights.begin() + 1, founder.weights.end()) <= kSurelyReference * founder.weights[0];
  }

  [[nodiscard]] std::vector<double> stray_chances(std::span<const int> alleles) const {
    std::vector<double> stray(alleles.size());
    double reference_share = 1;
    for (std::size_t index = 1; index < alleles.size(); ++index) {
      const double mutation = kMutationPerHeterozygosity * evidence_->site().alleles[alleles[index]].prior;
      const double frequency = priors_.frequency(alleles[index]);
      stray[index] = mutation + (kUnrelatedGametes * frequency);
      stray[0] = std::max(stray[0], mutation);
      reference_share -= frequency;
    }
    stray[0] += kUnrelatedGametes * std::max(0.0, reference_share);
    return stray;
  }

  /// The calls must still be those without the pedigree.
  void check_children(const Family& family, const Couple& couple, std::span<const int> samples,
                      std::span<const Relative> members) {
    if (family.members[couple.father].sample < 0 || family.members[couple.mother].sample < 0) return;
    const auto is_confident = [&](int member) {
      if (members[member].ploidy == 0) return true;
      return samples[member] >= 0 &&
             calls_.samples[samples[member]].error + evidence_->samples()[samples[member]].doubt <= kConfidentError;
    };
    const auto alleles_of = [&](int member) {
      return samples[member] < 0 ? std::span<const int>() : calls_.samples[samples[member]].alleles;
    };
    for (const int child : couple.children) {
      if (samples[child] < 0) continue;
      GenotypeCall& call = calls_.samples[samples[child]];
      call.new_allele = members[child].new_allele;
      call.breaks_mendel = is_confident(couple.father) && is_confident(couple.mother) && is_confident(child) &&
                           !is_mendelian(alleles_of(couple.father), alleles_of(couple.mother), call.alleles);
    }
  }

  void take_posteriors(int sample, const Relative& relative, std::span<const int> alleles, bool stays_reference) {
    weights_.assign(evidence_->genotypes(relative.ploidy).count(), 0);
    auto posterior = relative.weights.begin();
    each_multiset(size_of(alleles), relative.ploidy,
                  [&](std::span<const int> own) { weights_[remapped_index(own, alleles)] = *posterior++; });
    choose(sample);
    GenotypeCall& call = calls_.samples[sample];
    call.used_relatives = true;
    if (!stays_reference) return;
    call.alleles = evidence_->genotypes(relative.ploidy)[0];
    call.error = 1 - weights_[0];
  }

  const SiteEvidence* evidence_;
  SitePriors priors_;
  std::span<const int> deleted_;
  std::span<const int> ploidy_by_sex_;
  SiteCalls calls_;
  double least_without_alt_ = 1;  ///< the lowest posterior of having no ALT, of any sample
  std::vector<double> weights_;
  std::vector<double> unlinked_;
};

}  // namespace

SiteCalls genotype_site(const Cohort& cohort, int contig, const SiteEvidence& evidence, const SiteLinkage& linkage,
                        std::span<const int> deleted) {
  SiteGenotyper genotyper(cohort, contig, evidence, linkage, deleted);
  for (const Family& family : cohort.families) genotyper.call_family(family);
  return genotyper.finish(cohort);
}

}  // namespace plait::cohort
