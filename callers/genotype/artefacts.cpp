#include "callers/genotype/artefacts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {
namespace {

/// The limit in one window.
constexpr int kMaxArtefacts = 8;
/// An outsider is tried as an artefact haplotype if this many fragments favour it.
constexpr int kMinOutsiderFragments = 3;
/// The limit on all mismapped reads together. More than this is a collapsed paralog, or the sample's own reads.
constexpr double kMaxForeignFraction = 0.55;
/// An explanation is skipped if, even before its prior, it has less than this share of its genotype's posterior.
constexpr double kNegligibleShare = 0.01;
/// Explanations can be equally probable: two members and an artefact at a third are the same three haplotypes in any
/// order. A later explanation must win by this factor, so that the order of the search decides, and not rounding.
constexpr double kClearlyMore = 1 + 1e-8;

/// The index of the genotype that has `other` in place of the member at `slot`.
int index_with_replacement(std::span<const int> members, int slot, int other) {
  std::array<int, kMaxPloidy> buffer;
  const std::span<int> changed = std::span(buffer).first(members.size());
  for (std::size_t index = 0; index < members.size(); ++index) changed[index] = members[index];
  for (; slot > 0 && changed[slot - 1] > other; --slot) changed[slot] = changed[slot - 1];
  for (; slot + 1 < size_of(changed) && changed[slot + 1] < other; ++slot) changed[slot] = changed[slot + 1];
  changed[slot] = other;
  return multiset_index(changed);
}

}  // namespace

Wide ArtefactSearch::search(const ScoredWindow& window, const Fragments& fragments, int sample,
                            const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
                            std::vector<Artefact>& found, const model::CopyNumberEvidence& copy_number,
                            const fragments::Contaminant& contaminant) {
  genotypes_ = &posteriors.genotypes();
  if (genotypes_->ploidy() == 0) return Wide(1);
  window_ = &window;
  fragments_ = &fragments;
  posteriors_ = &posteriors;
  suspects_.start(window, fragments, sample, *genotypes_, priors, copy_number.duplicated);
  current_ = posteriors.likeliest();
  current_posterior_ = posteriors.posterior(current_);
  taken_ = 0;
  required_events_ = 0;
  overall_ = {};
  foreign_fraction_ = 0;
  contaminant.mix(fragments, mixtures_);
  scale_ = contaminant.prior / posteriors.evidence();

  for (int round = 0; round < kMaxArtefacts; ++round) {
    best_ = {};
    const u64 explained = members_of(current_) | taken_;
    for (int h = 0; h < size_of(window.haplotypes); ++h) {
      favouring_[h] = suspects_.count_favouring(h, explained);
      if (favouring_[h] >= kMinOutsiderFragments)
        try_artefact_haplotype(current_, h, {.unbiased = true, .shared_errors = true});
    }
    try_haploid_swaps();
    try_replacements(Pass::kOutsiders);
    if (best_.posterior <= current_posterior_) try_replacements(Pass::kMembers);
    if (!advance(found)) break;
  }
  const Wide total = posteriors.normalise();
  return total * posteriors.evidence() / posteriors.prior(posteriors.likeliest());
}

// Mismapping explains a reference fragment more cheaply than one with several ALTs. Without artefacts, a haploid's best
// haplotype may therefore be one that a minority of the fragments have, so it is tried as the artefact too.
void ArtefactSearch::try_haploid_swaps() {
  if (genotypes_->ploidy() != 1) return;
  const int member = genotypes_->members(current_)[0];
  for (int other = 0; other < size_of(window_->haplotypes) && !has_bit(taken_, member); ++other) {
    if (favouring_[other] >= kMinOutsiderFragments)
      try_artefact_haplotype(multiset_index(std::array{other}), member, {.unbiased = true, .shared_errors = false});
  }
}

// A haplotype with one copy in the genotype may be the artefact, with another member or an outsider in its place. Where
// the strands disagree, any one-strand error fits far better than none. Shared errors are therefore tried only in the
// second pass, once the outsiders are explained.
void ArtefactSearch::try_replacements(Pass pass) {
  const std::span<const int> members = genotypes_->members(current_);
  if (members.front() == members.back()) return;
  const u64 member_mask = members_of(current_);
  for (int slot = 0; slot < size_of(members); ++slot) {
    if (std::ranges::count(members, members[slot]) > 1 || has_bit(taken_, members[slot])) continue;
    for (int other = 0; other < size_of(window_->haplotypes); ++other) {
      const bool is_member = has_bit(member_mask, other);
      if (is_member ? pass == Pass::kOutsiders || other == members[slot]
                    : favouring_[other] == 0 && !has_bit(taken_, other))
        continue;
      try_artefact_haplotype(
          index_with_replacement(members, slot, other), members[slot],
          {.unbiased = is_member || pass == Pass::kOutsiders, .shared_errors = pass == Pass::kMembers});
    }
  }
}

u64 ArtefactSearch::events_of(int genotype) const {
  u64 events = 0;
  for (const int member : genotypes_->members(genotype)) events |= window_->haplotypes[member];
  return events;
}

u64 ArtefactSearch::members_of(int genotype) const {
  u64 mask = 0;
  for (const int member : genotypes_->members(genotype)) mask |= bit(member);
  return mask;
}

fragments::Admixture ArtefactSearch::admixture_of(const Suspect& suspect) const {
  return {&fragments_->likelihoods(), genotypes_->members(suspect.genotype), &mixtures_, suspect.haplotype};
}

void ArtefactSearch::pay_for_duplications(const Suspect& suspect, std::span<const double> shares,
                                          std::span<Wide> likelihoods) const {
  for (std::size_t index = 0; fragments_->have_duplications() && index < shares.size(); ++index) {
    const double duplicated = std::lerp(fragments_->mean_duplicated(genotypes_->members(suspect.genotype)),
                                        fragments_->mean_duplicated({&suspect.haplotype, 1}), shares[index]);
    likelihoods[index] *= fragments_->exposure(overall_.other + (overall_.own * duplicated));
  }
}

void ArtefactSearch::try_artefact_haplotype(int genotype, int haplotype, Causes tried) {
  Suspect* suspect = suspects_.find(genotype, haplotype);
  if (suspect == nullptr) return;
  if (tried.unbiased && parts_.has(model::Part::kForeignReads)) try_unbiased_causes(*suspect);
  if (tried.shared_errors && parts_.has(model::Part::kSharedErrors)) try_shared_errors(*suspect);
}

// Tries the causes without strand or read-position bias. They share one likelihood per fraction, and differ in priors.
void ArtefactSearch::try_unbiased_causes(Suspect& suspect) {
  const int genotype = suspect.genotype;
  const ByFraction& fractions = suspects_.causes().fractions();
  auto likelihoods = fragments::multiply_admixture(admixture_of(suspect), fractions);
  pay_for_duplications(suspect, fractions, likelihoods);
  const Wide scaled_prior = scale_ * posteriors_->prior(genotype);
  const Wide negligible = posteriors_->posterior(genotype) / scaled_prior * Wide(kNegligibleShare);
  if (std::ranges::all_of(likelihoods, [&](Wide likelihood) { return likelihood < negligible; })) return;

  const UnbiasedPriors& priors = suspects_.unbiased_priors(suspect);
  // If the genotype only drops a member of the current one, that haplotype may instead be true, but short of reads.
  const bool may_be_true = genotype != current_ && (members_of(genotype) & ~members_of(current_)) == 0;
  const std::span<const int> members = genotypes_->members(genotype);
  const bool may_be_third = !may_be_true && members.size() == 2 && members[0] != members[1] && priors.stutter == 0;
  // Mismapped reads pay for their alleles, because a paralog is as likely to have those as this locus is. A member that
  // becomes an artefact pays at least as much as it did as a true haplotype.
  const Wide alleles = std::min(may_be_true ? Wide(1) : suspect.novel_prior,
                                posteriors_->prior(current_) / posteriors_->prior(genotype));
  Wide if_true;
  for (int index = 0; index < size_of(fractions); ++index) {
    if (likelihoods[index] < negligible) continue;
    const Wide weight = scaled_prior * likelihoods[index];
    const auto add = [&](VcfFilter cause, Wide prior) {
      posteriors_->add(genotype, consider({genotype, suspect.haplotype, Artefact::Group::kAll, fractions[index], cause},
                                          prior, weight));
    };
    if (foreign_fraction_ + fractions[index] <= kMaxForeignFraction)
      add(VcfFilter::kForeignReads, alleles * Wide(priors.foreign[index]));
    if (priors.low_fraction[index] > 0) add(VcfFilter::kLowFraction, alleles * Wide(priors.low_fraction[index]));
    if (priors.stutter > 0) add(VcfFilter::kSlippage, priors.of_more_stutter(fractions[index]));
    if (may_be_true) if_true += Wide(priors.short_of_reads[index]) * likelihoods[index];
    if (may_be_third && index == kThirdIndex)
      try_third_chromosome({genotype, suspect.haplotype}, priors.third_chromosome, likelihoods[index]);
  }
  if (may_be_true) posteriors_->add(current_, scale_ * posteriors_->prior(current_) * if_true);
}

// Three distinct haplotypes are reported as the most probable diploid genotype that is heterozygous at the same sites.
void ArtefactSearch::try_third_chromosome(Artefact artefact, double prior, Wide likelihood) {
  const std::span<const u64> haplotypes = window_->haplotypes;
  const std::span<const int> members = genotypes_->members(artefact.genotype);
  const u64 on_any = haplotypes[members[0]] | haplotypes[members[1]] | haplotypes[artefact.artefact_haplotype];
  const u64 on_all = haplotypes[members[0]] & haplotypes[members[1]] & haplotypes[artefact.artefact_haplotype];
  int pair = -1;
  for (int second = 0; second < size_of(haplotypes); ++second) {
    if ((haplotypes[second] & ~on_any) != 0 || (on_all & ~haplotypes[second]) != 0) continue;
    const u64 wanted = on_all | (on_any & ~haplotypes[second]);
    for (int first = 0; first <= second; ++first) {
      if (haplotypes[first] != wanted) continue;
      const int genotype = multiset_index(std::array{first, second});
      if (pair < 0 || posteriors_->posterior(genotype) > posteriors_->posterior(pair)) pair = genotype;
    }
  }
  if (pair < 0) return;
  artefact.genotype = pair;
  posteriors_->add(pair, consider(artefact, Wide(prior), scale_ * posteriors_->prior(pair) * likelihood, true));
}

void ArtefactSearch::try_shared_errors(Suspect& suspect) {
  const Suspect::ErrorPriors& priors = suspects_.error_priors(suspect);
  for (const FragmentGroup group : kErrorGroups) {
    const std::optional<Wide>& prior = priors[static_cast<int>(group)];
    if (!prior) continue;
    auto likelihoods =
        fragments::multiply_admixture(admixture_of(suspect), kErrorFractions, suspects_.group(suspect, group));
    pay_for_duplications(suspect, kErrorFractions, likelihoods);
    const Wide scaled_prior = scale_ * posteriors_->prior(suspect.genotype);
    for (int index = 0; index < size_of(kErrorFractions); ++index) {
      const Artefact artefact{suspect.genotype, suspect.haplotype, group, kErrorFractions[index],
                              VcfFilter::kSharedError};
      posteriors_->add(suspect.genotype, consider(artefact, *prior, scaled_prior * likelihoods[index]));
    }
  }
}

inline Wide ArtefactSearch::consider(const Artefact& artefact, Wide prior, Wide weight, bool is_third_chromosome) {
  const Wide posterior = prior * weight;
  if (posterior > best_.to_beat)
    best_ = {artefact, prior, posterior, posterior * Wide(kClearlyMore), is_third_chromosome};
  return posterior;
}

bool ArtefactSearch::advance(std::vector<Artefact>& found) {
  const Artefact& artefact = best_.artefact;
  if (best_.is_third_chromosome || artefact.share == 0) return false;
  found.emplace_back(artefact).is_accepted = best_.posterior > current_posterior_;
  if (!found.back().is_accepted) return false;

  mix_in(artefact);
  for (const int member : genotypes_->members(artefact.genotype)) {
    const bool is_stutter_source =
        artefact.cause == VcfFilter::kSlippage && suspects_.stutter(member, artefact.artefact_haplotype) > 0;
    required_events_ |=
        window_->haplotypes[member] & (is_stutter_source ? ~u64{0} : window_->haplotypes[artefact.artefact_haplotype]);
  }
  required_events_ &= events_of(artefact.genotype);
  scale_ *= best_.prior;
  current_ = artefact.genotype;
  current_posterior_ = best_.posterior;
  try_other_genotypes(artefact);
  return true;
}

void ArtefactSearch::mix_in(const Artefact& artefact) {
  const int haplotype = artefact.artefact_haplotype;
  const double* likelihoods = fragments_->likelihoods()[haplotype];
  if (artefact.group == Artefact::Group::kAll) {
    mixtures_.add(likelihoods, artefact.share);
    if (fragments_->have_duplications())
      overall_.other += overall_.own * artefact.share * fragments_->mean_duplicated({&haplotype, 1});
    overall_.own *= 1 - artefact.share;
  } else {
    mixtures_.add(likelihoods, artefact.share,
                  suspects_.group(*suspects_.find(artefact.genotype, haplotype), artefact.group));
  }
  foreign_fraction_ += artefact.cause == VcfFilter::kForeignReads ? artefact.share : 0;
  taken_ |= bit(haplotype);
}

// The same artefacts can occur with any other genotype that has the required events, which may now be the best.
void ArtefactSearch::try_other_genotypes(const Artefact& artefact) {
  others_.assign(1, artefact.genotype);
  for (int genotype = 0; genotype < genotypes_->count(); ++genotype) {
    if (genotype != artefact.genotype && (required_events_ & ~events_of(genotype)) == 0 &&
        !has_bit(members_of(genotype), artefact.artefact_haplotype))
      others_.push_back(genotype);
  }
  if (others_.size() == 1) return;
  members_.clear();
  for (const int genotype : others_) {
    for (const int member : genotypes_->members(genotype)) members_.push_back(member);
  }
  rescored_.resize(others_.size());
  fragments::genotype_likelihoods(*fragments_, members_, rescored_, &mixtures_, overall_);
  const Wide scale = current_posterior_ / (posteriors_->prior(current_) * rescored_[0]);
  for (std::size_t index = 1; index < others_.size(); ++index) {
    const int genotype = others_[index];
    const Wide posterior = scale * posteriors_->prior(genotype) * rescored_[index];
    posteriors_->add(genotype, posterior);
    if (posterior <= current_posterior_) continue;
    current_ = genotype;
    current_posterior_ = posterior;
  }
}

}  // namespace plait::genotype
