#pragma once
// Explains reads that a haplotype genotype does not predict: mismapping, contamination, stutter, shared sequencing
// errors or skewed allele balance (docs/model.md, "Artefacts"). Each explanation mixes an artefact haplotype into a
// genotype at some fraction, and adds to that genotype's posterior.
//
// The search is greedy, and takes one artefact per round. A genotype's haplotypes are its members, and the others are
// outsiders. Outsiders are explained first. Otherwise they would make a heterozygous genotype fit badly at high depth,
// and any artefact that happened to cover them would win.

#include "callers/fragments/contaminant.hpp"
#include "callers/genotype/suspects.hpp"

namespace plait::genotype {

template <LaneGroup Lanes>
class ArtefactSearch {
 public:
  /// The ploidy must not be 0. It needs what it takes from `memory` only while it lives.
  PLAIT_HD ArtefactSearch(Lanes lanes, Workspace memory, WindowGenotypes& genotyped, model::ModelParts parts,
                          double duplication_posterior)
      : lanes_(lanes),
        memory_(memory),
        out_(&genotyped),
        parts_(parts),
        suspects_(lanes, memory_, genotyped, duplication_posterior),
        mixtures_(memory_, genotyped.fragments.count()),
        work_(memory_, 2, genotyped.fragments.count()),
        fractions_(
            memory_.fill(lanes, kFractions, [&](int i) { return artefact_fraction(i, genotyped.genotypes.ploidy()); })
                .data()),
        likelihoods_(memory_.take<Wide>(kFractions).data()) {}

  /// Adds to the final posteriors of the genotypes near the sample's best. Appends the accepted artefacts, and then the
  /// best one not accepted. Returns the likelihood of the best genotype, summed over its explanations.
  PLAIT_HD Wide run(const fragments::Contaminant& contaminant) {
    GenotypePosteriors& posteriors = out_->final;
    current_ = posteriors.likeliest();
    current_posterior_ = posteriors[current_];
    contaminant.mix(lanes_, out_->fragments, mixtures_);
    scale_ = contaminant.prior / posteriors.evidence();
    for (int round = 0; round < kMaxArtefacts; ++round) {
      best_ = {};
      try_outsiders();
      try_replacements(Pass::kOutsiders);
      // An artefact fits tagged reads so much better than a false heterozygote does, that any would win the first pass.
      if (best_.posterior <= current_posterior_ || out_->fragments.tagged() > 0) try_replacements(Pass::kMembers);
      if (!advance()) break;
    }
    const Wide total = posteriors.normalise(lanes_);
    return total * posteriors.evidence() / prior_of(posteriors.likeliest());
  }

 private:
  enum class Pass : u8 { kOutsiders, kMembers };
  enum class Causes : u8 { kUnbiased, kSharedErrors, kAll };

  struct Explanation {
    Artefact artefact;
    Wide prior;  ///< of the artefact
    Wide posterior;
    Wide to_beat;                      ///< what a better explanation must exceed
    bool is_third_chromosome = false;  ///< the haplotype is true, and not an artefact
  };

  [[nodiscard]] PLAIT_HD int haplotypes() const { return out_->fragments.haplotypes(); }
  [[nodiscard]] PLAIT_HD Wide prior_of(int genotype) const { return out_->genotype_priors[genotype]; }
  [[nodiscard]] PLAIT_HD u64 members_of(int genotype) const { return out_->genotypes.member_mask(genotype); }
  [[nodiscard]] PLAIT_HD u64 events_of(int genotype) const {
    u64 events = 0;
    for (const int member : out_->genotypes.members(genotype)) events |= out_->window->haplotypes[member];
    return events;
  }

  PLAIT_HD void add_posterior(int genotype, Wide term) {
    lanes_.once([&] { out_->final[genotype] += term; });
  }

  PLAIT_HD void try_outsiders() {
    /// An outsider is tried as an artefact haplotype if this many fragments favour it.
    constexpr int kMinFragments = 3;
    const u64 explained = members_of(current_) | taken_;
    u64 tried = 0;
    favoured_ = 0;
    for (int h = 0; h < haplotypes(); ++h) {
      const int favouring = suspects_.count_favouring(h, explained);
      favoured_ |= favouring > 0 ? bit(h) : 0;
      if (favouring < kMinFragments) continue;
      tried |= bit(h);
      try_artefact_haplotype(current_, h, Causes::kAll);
    }
    // Mismapping explains a reference fragment more cheaply than one with several ALTs. Without artefacts, a haploid's
    // best haplotype may therefore be one that a minority of the fragments have, so it is tried as the artefact too.
    if (out_->genotypes.ploidy() != 1 || has_bit(taken_, current_)) return;
    for (; tried != 0; tried &= tried - 1) try_artefact_haplotype(lowest_bit(tried), current_, Causes::kUnbiased);
  }

  // A haplotype with one copy in the genotype may be the artefact, with another member or an outsider in its place.
  // Where the strands disagree, any one-strand error fits far better than none. Shared errors are therefore tried only
  // in the second pass, once the outsiders are explained.
  PLAIT_OUTLINED void try_replacements(Pass pass) {
    const std::span<const int> members = out_->genotypes.members(current_);
    if (members.front() == members.back()) return;
    const u64 member_mask = members_of(current_);
    for (int slot = 0; slot < size_of(members); ++slot) {
      const int member = members[slot];
      const bool has_copies =
          (slot > 0 && members[slot - 1] == member) || (slot + 1 < size_of(members) && members[slot + 1] == member);
      if (has_copies || has_bit(taken_, member)) continue;
      const u64 outsiders = (favoured_ | taken_) & ~member_mask;
      for (u64 left = outsiders | (pass == Pass::kMembers ? member_mask & ~bit(member) : 0); left != 0;
           left &= left - 1) {
        const int other = lowest_bit(left);
        const Causes in_second_pass = has_bit(member_mask, other) ? Causes::kAll : Causes::kSharedErrors;
        try_artefact_haplotype(unsorted_index(size_of(members), [&](int i) { return i == slot ? other : members[i]; }),
                               member, pass == Pass::kOutsiders ? Causes::kUnbiased : in_second_pass);
      }
    }
  }

  PLAIT_OUTLINED void try_artefact_haplotype(int genotype, int haplotype, Causes tried) {
    Suspect* suspect = suspects_.find(genotype, haplotype);
    if (suspect == nullptr) return;
    if (tried != Causes::kSharedErrors && parts_.has(model::Part::kForeignReads)) try_unbiased_causes(*suspect);
    if (tried != Causes::kUnbiased && parts_.has(model::Part::kSharedErrors)) try_shared_errors(*suspect);
  }

  /// The likelihoods if the suspect has each of `count` shares of the `group`. They are valid until the next call.
  PLAIT_OUTLINED std::span<const Wide> score(const Suspect& suspect, const double* shares, int count,
                                             FragmentSet group) {
    const Fragments& fragments = out_->fragments;
    const std::span<const int> members = out_->genotypes.members(suspect.genotype);
    const std::span<Wide> likelihoods(likelihoods_, count);
    fragments::for_either_order(
        lanes_, memory_, members.front() == members.back() ? fragments::Columns() : fragments.chromosomes(),
        likelihoods, [&](const Workspace& rest, const double* weights, std::span<Wide> products) {
          fragments::multiply_admixture(
              lanes_, rest, {fragments.likelihoods(), members, &mixtures_, suspect.haplotype, group, weights}, work_,
              shares, products);
        });
    if (!fragments.have_duplications()) return likelihoods;
    lanes_.each(count, [&](int index) {
      const double own = fragments.mean_duplicated(members);
      const double duplicated = own + (shares[index] * (fragments.mean_duplicated({&suspect.haplotype, 1}) - own));
      likelihoods[index] *= fragments.exposure(overall_.other + (overall_.own * duplicated));
    });
    return likelihoods;
  }

  /// Notes an explanation if it is the best so far, and returns its posterior. `weight` is that without the `prior`.
  PLAIT_HD Wide consider(const Artefact& artefact, Wide prior, Wide weight, bool is_third_chromosome = false) {
    /// Explanations can be equally probable: two members and an artefact at a third are the same three haplotypes in
    /// any order. A later one must win by this factor, so that the order of the search decides, and not rounding.
    constexpr double kClearlyMore = 1 + 1e-8;
    const Wide posterior = prior * weight;
    if (posterior > best_.to_beat)
      best_ = {artefact, prior, posterior, posterior * Wide(kClearlyMore), is_third_chromosome};
    return posterior;
  }

  /// Tries the causes without strand or read-position bias. They share one likelihood per fraction, and differ in
  /// priors.
  PLAIT_HD void try_unbiased_causes(Suspect& suspect) {
    /// An explanation is skipped if, even before its prior, it has less than this share of its genotype's posterior.
    constexpr double kNegligibleShare = 0.01;
    const int genotype = suspect.genotype;
    const std::span<const Wide> likelihoods = score(suspect, fractions_, kFractions, {});
    const Wide scaled_prior = scale_ * prior_of(genotype);
    const Wide negligible = out_->final[genotype] / scaled_prior * Wide(kNegligibleShare);
    const u64 counted = mask_where(lanes_, kFractions, [&](int index) { return likelihoods[index] >= negligible; });
    if (counted == 0) return;

    const UnbiasedPriors& priors = suspects_.unbiased_priors(suspect);
    // If the genotype only drops a member of the current one, that haplotype may instead be true, but short of reads.
    const bool may_be_true = genotype != current_ && (members_of(genotype) & ~members_of(current_)) == 0;
    const std::span<const int> members = out_->genotypes.members(genotype);
    const bool may_be_third = !may_be_true && members.size() == 2 && members[0] != members[1] && !priors.may_stutter;
    // Mismapped reads pay for their alleles, because a paralog is as likely to have those as this locus is. A member
    // that becomes an artefact pays at least as much as it did as a true haplotype.
    const Wide alleles = min_of(may_be_true ? Wide(1) : suspect.novel_prior, prior_of(current_) / prior_of(genotype));
    Wide if_true;
    for (u64 left = counted; left != 0; left &= left - 1) {
      const int index = lowest_bit(left);
      try_causes_at(suspect, index, alleles, scaled_prior * likelihoods[index]);
      if (may_be_true) if_true += Wide(priors.by_fraction[index].short_of_reads) * likelihoods[index];
      if (may_be_third && index == kThirdIndex)
        try_third_chromosome(suspect, priors.third_chromosome, likelihoods[index]);
    }
    if (may_be_true) add_posterior(current_, scale_ * prior_of(current_) * if_true);
  }

  /// At one fraction. `alleles` is the prior of the suspect's alleles, and `weight` is as for `consider`.
  PLAIT_HD void try_causes_at(const Suspect& suspect, int index, Wide alleles, Wide weight) {
    /// The limit on all mismapped reads together. More than this is a collapsed paralog, or the sample's own reads.
    constexpr double kMaxForeignFraction = 0.55;
    /// The odds that a recurring error of long reads is on both strands, and not on a given one.
    constexpr double kOnBothStrands = 0.2;
    const FractionPriors& priors = suspect.unbiased->by_fraction[index];
    Wide sum = out_->final[suspect.genotype];
    const auto add = [&](VcfFilter cause, Wide prior) {
      sum +=
          consider({suspect.genotype, suspect.haplotype, FragmentGroup::kAll, fractions_[index], cause}, prior, weight);
    };
    if (foreign_fraction_ + fractions_[index] <= kMaxForeignFraction)
      add(VcfFilter::kForeignReads, alleles * Wide(priors.foreign));
    if (priors.low_fraction > 0) add(VcfFilter::kLowFraction, alleles * Wide(priors.low_fraction));
    // On both strands, only the reads' phase tells such an error from an allele.
    if (2 * out_->fragments.tagged() > out_->fragments.count() && !suspect.unbiased->may_stutter &&
        parts_.has(model::Part::kSharedErrors))
      add(VcfFilter::kSharedError, suspect.recurring_prior * Wide(kOnBothStrands));
    if (suspect.unbiased->may_stutter) add(VcfFilter::kSlippage, priors.more_stutter);
    lanes_.once([&] { out_->final[suspect.genotype] = sum; });
  }

  /// Three distinct haplotypes are reported as the most probable diploid genotype that is heterozygous at the same
  /// sites.
  PLAIT_HD void try_third_chromosome(const Suspect& suspect, double prior, Wide likelihood) {
    const std::span<const u64> events = out_->window->haplotypes;
    const std::span<const int> members = out_->genotypes.members(suspect.genotype);
    const u64 on_any = events[members[0]] | events[members[1]] | events[suspect.haplotype];
    const u64 on_all = events[members[0]] & events[members[1]] & events[suspect.haplotype];
    const u64 between =
        mask_where(lanes_, haplotypes(), [&](int h) { return ((events[h] & ~on_any) | (on_all & ~events[h])) == 0; });
    int pair = -1;
    for (u64 seconds = between; seconds != 0; seconds &= seconds - 1) {
      const int second = lowest_bit(seconds);
      const u64 wanted = on_all | (on_any & ~events[second]);
      for (u64 firsts = between & ((2 * bit(second)) - 1); firsts != 0; firsts &= firsts - 1) {
        if (events[lowest_bit(firsts)] != wanted) continue;
        const int genotype = pair_index(lowest_bit(firsts), second);
        if (pair < 0 || out_->final[genotype] > out_->final[pair]) pair = genotype;
      }
    }
    if (pair < 0) return;
    add_posterior(pair, consider({pair, suspect.haplotype}, Wide(prior), scale_ * prior_of(pair) * likelihood, true));
  }

  PLAIT_HD void try_shared_errors(Suspect& suspect) {
    for (int index = 0; index < kErrorGroups; ++index) {
      const auto group = static_cast<FragmentGroup>(index);
      const ErrorGroup errors = suspects_.error_group(suspect, group);
      if (errors.members.words == nullptr) continue;
      const std::span<const Wide> likelihoods = score(suspect, error_fractions(), kErrorFractions, errors.members);
      const Wide scaled_prior = scale_ * prior_of(suspect.genotype);
      Wide sum = out_->final[suspect.genotype];
      for (int share = 0; share < kErrorFractions; ++share) {
        sum += consider({suspect.genotype, suspect.haplotype, group, error_fractions()[share], VcfFilter::kSharedError},
                        errors.prior, scaled_prior * likelihoods[share]);
      }
      lanes_.once([&] { out_->final[suspect.genotype] = sum; });
    }
  }

  /// Takes `best_` if it beats the current explanation. Returns false if the search ends here.
  PLAIT_HD bool advance() {
    Artefact& artefact = best_.artefact;
    if (best_.is_third_chromosome || artefact.share == 0) return false;
    artefact.is_accepted = best_.posterior > current_posterior_;
    out_->artefacts.push(lanes_, artefact);
    if (!artefact.is_accepted) return false;

    mix_in(artefact);
    const std::span<const u64> events = out_->window->haplotypes;
    for (const int member : out_->genotypes.members(artefact.genotype)) {
      const bool is_stutter_source =
          artefact.cause == VcfFilter::kSlippage && suspects_.stutter(member, artefact.artefact_haplotype) > 0;
      required_events_ |= events[member] & (is_stutter_source ? ~u64{0} : events[artefact.artefact_haplotype]);
    }
    required_events_ &= events_of(artefact.genotype);
    scale_ *= best_.prior;
    current_ = artefact.genotype;
    current_posterior_ = best_.posterior;
    try_other_genotypes(artefact.artefact_haplotype);
    return true;
  }

  PLAIT_HD void mix_in(const Artefact& artefact) {
    const int haplotype = artefact.artefact_haplotype;
    FragmentSet group;
    if (artefact.group == FragmentGroup::kAll) {
      overall_.other += overall_.own * artefact.share * out_->fragments.mean_duplicated({&haplotype, 1});
      overall_.own *= 1 - artefact.share;
    } else {
      group = suspects_.error_group(*suspects_.find(artefact.genotype, haplotype), artefact.group).members;
    }
    mixtures_.add(lanes_, out_->fragments.likelihoods()[haplotype], artefact.share, group);
    foreign_fraction_ += artefact.cause == VcfFilter::kForeignReads ? artefact.share : 0;
    taken_ |= bit(haplotype);
  }

  /// The same artefacts can occur with any other genotype that has the required events, which may now be the best.
  PLAIT_HD void try_other_genotypes(int artefact_haplotype) {
    Workspace memory = memory_;
    const std::span<int> others = memory.take<int>(out_->genotypes.count());
    lanes_.once([&] { others[0] = current_; });
    const auto is_possible = [&](int genotype) {
      return genotype != current_ && (required_events_ & ~events_of(genotype)) == 0 &&
             !has_bit(members_of(genotype), artefact_haplotype);
    };
    const int count =
        each_where(lanes_, size_of(others), is_possible, [&](int rank, int genotype) { others[1 + rank] = genotype; });
    if (count == 0) return;
    const std::span<Wide> terms = memory.take<Wide>(1 + count);
    fragments::genotype_likelihoods(lanes_, memory, out_->fragments, out_->genotypes, terms,
                                    {others.data(), &mixtures_, overall_});
    const Wide scale = current_posterior_ / (prior_of(current_) * terms[0]);
    lanes_.each(count, [&](int rank) {
      const int genotype = others[1 + rank];
      terms[1 + rank] = scale * prior_of(genotype) * terms[1 + rank];
      out_->final[genotype] += terms[1 + rank];
    });
    const int best = 1 + first_highest(terms.subspan(1));
    if (terms[best] > current_posterior_) {
      current_ = others[best];
      current_posterior_ = terms[best];
    }
  }

  Lanes lanes_;
  Workspace memory_;
  WindowGenotypes* out_;
  model::ModelParts parts_;
  Suspects<Lanes> suspects_;
  fragments::Mixtures mixtures_;  ///< the effect on each fragment of the artefacts taken so far
  fragments::Columns work_;
  const double* fractions_;
  Wide* likelihoods_;
  int current_ = 0;             ///< the best genotype so far
  Wide current_posterior_;      ///< its posterior with the artefacts taken so far
  u64 taken_ = 0;               ///< a mask of their artefact haplotypes
  u64 required_events_ = 0;     ///< the genotype's events that they have without paying a prior
  fragments::Mixture overall_;  ///< their effect on the number of duplicated bases
  double foreign_fraction_ = 0;
  Wide scale_;        ///< turns prior times likelihood into a posterior, and includes their priors
  u64 favoured_ = 0;  ///< the haplotypes that some fragment favours over the current genotype and those artefacts
  Explanation best_;
};

}  // namespace plait::genotype
