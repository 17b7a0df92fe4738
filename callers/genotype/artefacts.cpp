#include "callers/genotype/artefacts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {
namespace {

/// The limit in one window.
constexpr int kMaxArtefacts = 8;
constexpr int kReadEndBases = 10;
/// An outsider is tried as an artefact haplotype if this many fragments favour it.
constexpr int kMinOutsiderFragments = 3;

/// The fractions of a diploid sample's reads that an artefact haplotype may have. They shrink at higher ploidy.
constexpr std::array kFractions = {0.04, 0.1, 0.17, 0.25, 1.0 / 3, 0.42};
constexpr int kTenthIndex = 1;
constexpr int kQuarterIndex = 3;
constexpr int kThirdIndex = 4;
/// The limit on all mismapped reads together. More than this is a collapsed paralog, or the sample's own reads.
constexpr double kMaxForeignFraction = 0.55;
/// An explanation this many powers of ten below its genotype's posterior is skipped.
constexpr double kLog10Negligible = 2;
/// A cause's prior is divided among kFractions, with about a fifth for each.
constexpr double kLog10PerFraction = -0.7;
/// Divides a prior between two fractions, or between two alleles of which either may be the minor one.
constexpr double kLog10Half = -0.3;

/// The fractions of one strand's reads, or of the reads that end nearby, that may share a sequencing error.
constexpr std::array kErrorFractions = {0.25, 0.5, 0.8};
/// A shared error's Phred-scaled prior is a multiple of its bases' mean quality, with a floor. From a mean of
/// kCleanQuality, the allele is never taken for an error, however biased its reads are.
constexpr double kErrorPhredPerQuality = 2.5;
constexpr double kMinErrorPhred = 25;
constexpr double kCleanQuality = 28;

/// A lowered mean MAPQ shows that the genome has a paralog. The aligner may have placed its reads here (gained), or the
/// sample's reads there (lost). Each pair is the Phred-scaled odds at kDoubtfulMapq and at the best MAPQ. Even the best
/// leaves a chance, because the reference lacks some paralogs.
constexpr double kDoubtfulMapq = 40;
constexpr std::array<double, 2> kGainedPhreds = {10, 40};
constexpr std::array<double, 2> kLostPhreds = {7, 50};

/// The standard deviation of a locus's log stutter rate around the fitted rate of its class.
constexpr double kStutterSpread = 0.4;

double log10_odds(std::array<double, 2> phreds, double trust) {
  return (-std::lerp(phreds[0], phreds[1], trust) / 10) + kLog10PerFraction;
}

/// The prior that stutter gives `fraction` of the reads beyond the `expected`, which the pair-HMM allows for.
double log10_more_stutter(double fraction, double expected) {
  const double deviations = std::log1p(fraction / expected) / kStutterSpread;
  return (-deviations * deviations / 2 * std::numbers::log10e) + kLog10PerFraction;
}

}  // namespace

template <std::size_t kCount>
std::array<double, kCount> ArtefactSearch::log10_likelihoods(const Artefact& artefact,
                                                             std::array<double, kCount> fractions) const {
  // A factor is at least about kMinLikelihood, so a product of this many cannot underflow.
  constexpr std::size_t kFactors = 6;
  std::array<Log10Product, kCount> products;
  for (std::size_t first = 0; first < views_.size(); first += kFactors) {
    std::array<double, kCount> factors{};
    factors.fill(1);
    for (std::size_t index = first; index < std::min(first + kFactors, views_.size()); ++index) {
      const FragmentView& view = views_[index];
      const double gain = static_cast<double>(is_in_group(view, artefact)) * view.gain;
      for (std::size_t k = 0; k < kCount; ++k) factors[k] *= view.on_genotype + (fractions[k] * gain);
    }
    for (std::size_t k = 0; k < kCount; ++k) products[k].multiply(factors[k]);
  }
  std::array<double, kCount> log10s{};
  std::ranges::transform(products, log10s.begin(), &Log10Product::value);
  for (std::size_t k = 0; fragments_->have_duplications() && k < kCount; ++k) {
    const double duplicated = std::lerp(fragments_->mean_duplicated(genotypes_->members(artefact.genotype)),
                                        fragments_->mean_duplicated({&artefact.artefact_haplotype, 1}), fractions[k]);
    log10s[k] += fragments_->log10_exposure(overall_.other + (overall_.own * duplicated));
  }
  return log10s;
}

double ArtefactSearch::search(const ScoredWindow& window, const Fragments& fragments, int sample,
                              const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
                              std::vector<Artefact>& found, const model::CopyNumberEvidence& copy_number,
                              const Contaminant& contaminant) {
  genotypes_ = &posteriors.genotypes();
  if (genotypes_->ploidy() == 0) return 0;
  window_ = &window;
  fragments_ = &fragments;
  priors_ = &priors;
  posteriors_ = &posteriors;
  stutter_.start(window);
  copy_number_ = copy_number;
  sample_ = sample;
  current_ = posteriors.likeliest();
  log10_current_ = posteriors.log10_posterior(current_);
  taken_ = 0;
  required_events_ = 0;
  overall_ = {};
  foreign_fraction_ = 0;
  mixtures_.assign(fragments_->count(), {});
  const double first_scale = log10_scale_ = -posteriors.log10_evidence();
  if (contaminant.fraction > 0) {
    for (int fragment = 0; fragment < fragments.count(); ++fragment)
      mixtures_[fragment] = contaminant.mixture(fragments, fragment);
    log10_scale_ += contaminant.log10_prior;
  }

  for (int round = 0; round < kMaxArtefacts; ++round) {
    best_ = {};
    favouring_ = count_favouring();
    for (int h = 0; h < size_of(window.haplotypes); ++h) {
      if (favouring_[h] >= kMinOutsiderFragments)
        try_artefact_haplotype({current_, h}, {.unbiased = true, .shared_errors = true});
    }
    try_haploid_swaps();
    try_replacements(Pass::kOutsiders);
    if (best_.log10_posterior <= log10_current_) try_replacements(Pass::kMembers);
    if (!advance(found)) break;
  }
  return posteriors.normalise() - first_scale - posteriors.log10_prior(posteriors.likeliest());
}

std::array<int, kMaxHaplotypes> ArtefactSearch::count_favouring() const {
  const std::span<const int> members = genotypes_->members(current_);
  const int haplotypes = size_of(window_->haplotypes);
  std::array<int, kMaxHaplotypes> favouring{};
  if (haplotypes == 2 && members.front() != members.back()) return favouring;
  for (int fragment = 0; fragment < fragments_->count(); ++fragment) {
    const std::span<const double> likelihoods = fragments_->likelihoods(fragment);
    double explained = best_among(likelihoods, members);
    for (u64 left = taken_; left != 0; left &= left - 1) explained = std::max(explained, likelihoods[lowest_bit(left)]);
    if (kDecisiveRatio * explained >= fragments_->best_of(fragment)) continue;
    for (int h = 0; h < haplotypes; ++h) favouring[h] += likelihoods[h] > kDecisiveRatio * explained ? 1 : 0;
  }
  return favouring;
}

// Mismapping explains a reference fragment more cheaply than one with several ALTs. Without artefacts, a haploid's best
// haplotype may therefore be one that a minority of the fragments have, so it is tried as the artefact too.
void ArtefactSearch::try_haploid_swaps() {
  if (genotypes_->ploidy() != 1) return;
  const int member = genotypes_->members(current_)[0];
  for (int other = 0; other < size_of(window_->haplotypes) && !has_bit(taken_, member); ++other) {
    if (favouring_[other] >= kMinOutsiderFragments)
      try_artefact_haplotype({multiset_index(std::array{other}), member}, {.unbiased = true, .shared_errors = false});
  }
}

// A haplotype with one copy in the genotype may be the artefact, with another member or an outsider in its place. Where
// the strands disagree, any one-strand error fits far better than none. Shared errors are therefore tried only in the
// second pass, once the outsiders are explained.
void ArtefactSearch::try_replacements(Pass pass) {
  const std::span<const int> members = genotypes_->members(current_);
  if (members.front() == members.back()) return;
  for (int slot = 0; slot < size_of(members); ++slot) {
    if (std::ranges::count(members, members[slot]) > 1 || has_bit(taken_, members[slot])) continue;
    for (int other = 0; other < size_of(window_->haplotypes); ++other) {
      const bool is_member = std::ranges::count(members, other) > 0;
      if (is_member ? pass == Pass::kOutsiders || other == members[slot]
                    : favouring_[other] == 0 && !has_bit(taken_, other))
        continue;
      members_.assign(members.begin(), members.end());
      members_[slot] = other;
      std::ranges::sort(members_);
      try_artefact_haplotype(
          {multiset_index(members_), members[slot]},
          {.unbiased = is_member || pass == Pass::kOutsiders, .shared_errors = pass == Pass::kMembers});
    }
  }
}

void ArtefactSearch::load_views(int genotype, int artefact_haplotype) {
  const std::span<const int> members = genotypes_->members(genotype);
  const auto difference = [&](int member) {
    return window_->haplotypes[member] ^ window_->haplotypes[artefact_haplotype];
  };
  differences_ = difference(std::ranges::min(members, {}, [&](int member) { return count_bits(difference(member)); }));
  views_.resize(fragments_->count());
  FragmentView* view = views_.data();
  const double share = 1.0 / size_of(members);
  for (int fragment = 0; fragment < fragments_->count(); ++fragment) {
    const std::span<const double> likelihoods = fragments_->likelihoods(fragment);
    double sum = 0;
    double best_member = 0;
    for (const int member : members) {
      sum += likelihoods[member];
      best_member = std::max(best_member, likelihoods[member]);
    }
    const Mixture mixture = mixtures_[fragment];
    view->on_genotype = mixture.other + (mixture.own * sum * share);
    view->gain = mixture.own * (likelihoods[artefact_haplotype] - (sum * share));
    view->mapq = fragments_->mapq(fragment);
    view->favours_artefact = likelihoods[artefact_haplotype] > kDecisiveRatio * best_member;
    ++view;
  }
}

ReadAtEvent ArtefactSearch::load_group(int fragment) {
  AlleleSupport support;
  find_read_at(*window_, *fragments_, fragment, differences_, support);
  views_[fragment].reverse = support.read.reverse;
  views_[fragment].near_end = support.at_event.covered && support.at_event.end_distance < kReadEndBases;
  return support.at_event;
}

void ArtefactSearch::load_groups() {
  for (int fragment = 0; fragment < size_of(views_); ++fragment) load_group(fragment);
}

u64 ArtefactSearch::events_of(int genotype) const {
  u64 events = 0;
  for (const int member : genotypes_->members(genotype)) events |= window_->haplotypes[member];
  return events;
}

bool ArtefactSearch::only_drops_a_member(int genotype) const {
  return genotype != current_ && std::ranges::all_of(genotypes_->members(genotype), [&](int member) {
           return std::ranges::count(genotypes_->members(current_), member) > 0;
         });
}

double ArtefactSearch::expected_stutter(const Artefact& artefact) {
  const std::span<const int> members = genotypes_->members(artefact.genotype);
  double sum = 0;
  for (auto member = members.begin(); member != members.end();) {
    const auto next = std::upper_bound(member, members.end(), *member);
    sum += static_cast<double>(next - member) *
           stutter_.expected_fraction(*model_, sample_, *member, artefact.artefact_haplotype);
    member = next;
  }
  return sum / size_of(members);
}

void ArtefactSearch::try_artefact_haplotype(Artefact artefact, Causes tried) {
  load_views(artefact.genotype, artefact.artefact_haplotype);
  if (std::ranges::none_of(views_, &FragmentView::favours_artefact)) return;
  const u64 novel = window_->haplotypes[artefact.artefact_haplotype] & ~events_of(artefact.genotype);
  // A member that becomes an artefact pays at least as much for its alleles as it did as a true haplotype.
  double log10_alleles = only_drops_a_member(artefact.genotype) ? 0 : priors_->log10_of_haplotype(novel);
  log10_alleles =
      std::min(log10_alleles, posteriors_->log10_prior(current_) - posteriors_->log10_prior(artefact.genotype));
  if (tried.unbiased && parts_.has(model::Part::kForeignReads)) try_unbiased_causes(artefact, novel, log10_alleles);
  if (tried.shared_errors && parts_.has(model::Part::kSharedErrors)) try_shared_errors(artefact);
}

// Runs from 0, if the artefact's reads have a mean of kDoubtfulMapq, to 1 at the best MAPQ. An aligner with its own
// scale, such as bowtie2, also lowers MAPQ for mismatches, so there the other reads' MAPQ must be low as well.
double ArtefactSearch::mapq_trust() const {
  const int best = model_->learnt().samples[sample_].profile.best_mapq;
  int favouring = 0;
  int favouring_sum = 0;
  int sum = 0;
  for (const FragmentView& view : views_) {
    const int mapq = std::min<int>(view.mapq, best);
    favouring += static_cast<int>(view.favours_artefact);
    favouring_sum += static_cast<int>(view.favours_artefact) * mapq;
    sum += mapq;
  }
  double mean = static_cast<double>(favouring_sum) / favouring;
  if (const int others = size_of(views_) - favouring; best < kUniqueMappingQuality && others > 0)
    mean = std::max(mean, static_cast<double>(sum - favouring_sum) / others);
  const double scaled = mean * kUniqueMappingQuality / best;
  return std::max(0.0, (scaled - kDoubtfulMapq) / (kUniqueMappingQuality - kDoubtfulMapq));
}

// A chimera only adds false alleles to a true haplotype, and is no more common in a diverged sample.
double ArtefactSearch::log10_odds_of_tenth(bool only_adds_alleles) const {
  const double log10_tenth = -model_->balance(sample_).tenth / 10.0;
  if (!only_adds_alleles) return log10_tenth;
  const double log10_chimera = -model_->learnt().samples[sample_].profile.chimeras / 10.0;
  return std::max(log10_tenth, log10_chimera - std::log10(model_->divergence(sample_).heterozygous));
}

// Tries the causes without strand or read-position bias. They share one likelihood per fraction, and differ in priors.
//
// Mismapped reads pay `log10_alleles`, because a paralog is as likely to have those alleles as this locus is. Low MAPQ
// on just the ALT reads is no evidence in itself: a true allele that a paralog shares lowers their MAPQ too.
void ArtefactSearch::try_unbiased_causes(Artefact artefact, u64 novel, double log10_alleles) {
  const model::SampleModel& sample = model_->learnt().samples[sample_];
  const model::AlleleBalance balance = model_->balance(sample_);
  const std::span<const int> members = genotypes_->members(artefact.genotype);
  const int ploidy = size_of(members);
  std::array fractions = kFractions;
  for (double& fraction : fractions) fraction *= 2.0 / std::max(2, ploidy);
  const auto likelihoods = log10_likelihoods(artefact, fractions);

  const bool may_be_true_haplotype = only_drops_a_member(artefact.genotype);
  // Below this likelihood a fraction adds next to nothing to the genotype's posterior, even before its prior.
  const double negligible = posteriors_->log10_posterior(artefact.genotype) - log10_scale_ -
                            posteriors_->log10_prior(artefact.genotype) - kLog10Negligible;
  if (std::ranges::max(likelihoods) < negligible) return;
  const double covering = fragments_->count_covering(differences_);
  const double trust = mapq_trust();
  const double stutter_fraction = expected_stutter(artefact);
  // A duplication also gives an allele a third of the reads. Doubtful MAPQ makes a true third up to ten times rarer.
  const double log10_third =
      std::max(-balance.third / 10.0, std::log10(copy_number_.duplicated + kMinCopyNumberPosterior)) - (1 - trust);
  const double log10_tenth = log10_odds_of_tenth(differences_ == novel);
  // If the reads map well, excess depth in one window counts half, since the depth around it says more.
  const double depth_weight = 1 - (trust / 2);
  for (int index = 0; index < size_of(fractions); ++index) {
    artefact.share = fractions[index];
    const double likelihood = likelihoods[index];
    if (likelihood < negligible) continue;
    const double rest = covering * (1 - artefact.share);
    artefact.cause = VcfFilter::kForeignReads;
    if (foreign_fraction_ + artefact.share <= kMaxForeignFraction)
      add(artefact,
          log10_alleles + log10_odds(kGainedPhreds, trust) +
              (depth_weight * sample.depth.log10_density_ratio(rest, covering)),
          likelihood);
    artefact.cause = VcfFilter::kLowFraction;
    if (index <= kTenthIndex && ploidy <= 2) add(artefact, log10_alleles + log10_tenth + kLog10Half, likelihood);
    artefact.cause = VcfFilter::kSlippage;
    if (stutter_fraction > 0) add(artefact, log10_more_stutter(artefact.share, stutter_fraction), likelihood);

    if (may_be_true_haplotype) {
      // The haplotype that was dropped from the genotype may instead be true, but short of reads. If those were mapped
      // elsewhere, the remaining reads have the depth of one chromosome, not of two.
      Log10Sum odds;
      if (ploidy == 2) odds.add(log10_odds(kLostPhreds, trust) + sample.depth.log10_density_ratio(2 * rest, covering));
      if (index == kThirdIndex) odds.add(log10_third + kLog10Half);
      if (index == kQuarterIndex) odds.add((-balance.quarter / 10.0) + kLog10Half);
      posteriors_->add(current_, log10_scale_ + posteriors_->log10_prior(current_) + odds.value() + likelihood);
    } else if (index == kThirdIndex && ploidy == 2 && members[0] != members[1] && stutter_fraction == 0) {
      try_third_chromosome(artefact, log10_third, likelihood);
    }
  }
}

// Three distinct haplotypes are reported as the most probable diploid genotype that is heterozygous at the same sites.
void ArtefactSearch::try_third_chromosome(Artefact artefact, double log10_odds, double likelihood) {
  const auto alleles_of = [&](int genotype, int third) {
    const std::span<const int> members = genotypes_->members(genotype);
    const u64 first = window_->haplotypes[members[0]];
    const u64 second = window_->haplotypes[members[1]];
    const u64 other = third < 0 ? first : window_->haplotypes[third];
    return std::pair(first | second | other, first & second & other);
  };
  const auto wanted = alleles_of(artefact.genotype, artefact.artefact_haplotype);
  int pair = -1;
  for (int genotype = 0; genotype < genotypes_->count(); ++genotype) {
    if (alleles_of(genotype, -1) == wanted &&
        (pair < 0 || posteriors_->log10_posterior(genotype) > posteriors_->log10_posterior(pair)))
      pair = genotype;
  }
  artefact.genotype = pair;
  // About a third of skewed sites have a third haplotype, or more in a sample where such skew is the rule.
  constexpr double kLog10ThirdHaplotype = -0.5;
  if (pair >= 0) add(artefact, log10_odds + std::max(log10_odds, kLog10ThirdHaplotype) + kLog10Half, likelihood, true);
}

// Errors come in runs. The first is priced by the mean base quality, and the others cost as much as linked variants.
void ArtefactSearch::try_shared_errors(Artefact artefact) {
  artefact.cause = VcfFilter::kSharedError;
  // For each Artefact::Group: the number of bases that show the artefact's alleles, and the sum of their qualities.
  std::array<std::pair<int, double>, 4> sums{};
  for (int index = 0; index < size_of(views_); ++index) {
    const FragmentView& view = views_[index];
    if (!view.favours_artefact) continue;
    const ReadAtEvent at_first = load_group(index);
    for (u64 left = differences_; left != 0; left &= left - 1) {
      AlleleSupport support;
      support.at_event = at_first;
      if (count_bits(differences_) > 1 && !find_read_at(*window_, *fragments_, index, bit(lowest_bit(left)), support))
        continue;
      const auto count_in = [&](Artefact::Group group) {
        ++sums[static_cast<int>(group)].first;
        sums[static_cast<int>(group)].second += support.at_event.quality;
      };
      count_in(view.reverse ? Artefact::Group::kReverse : Artefact::Group::kForward);
      if (view.near_end) count_in(Artefact::Group::kReadEnds);
    }
  }
  bool has_groups = false;
  for (const auto group : {Artefact::Group::kForward, Artefact::Group::kReverse, Artefact::Group::kReadEnds}) {
    artefact.group = group;
    const auto [bases, qualities] = sums[static_cast<int>(group)];
    if (qualities >= kCleanQuality * bases) continue;
    if (!std::exchange(has_groups, true)) load_groups();
    const double log10_others =
        priors_->log10_of_haplotype(differences_) - priors_->log10_of_haplotype(bit(lowest_bit(differences_)));
    const double cost = std::max(kMinErrorPhred, kErrorPhredPerQuality * qualities / bases);
    const auto likelihoods = log10_likelihoods(artefact, kErrorFractions);
    for (int index = 0; index < size_of(kErrorFractions); ++index) {
      artefact.share = kErrorFractions[index];
      add(artefact, (-cost / 10) + log10_others - std::log10(kErrorFractions.size()), likelihoods[index]);
    }
  }
}

bool ArtefactSearch::is_in_group(const FragmentView& view, const Artefact& artefact) {
  if (artefact.group == Artefact::Group::kAll) return true;
  if (artefact.group == Artefact::Group::kReadEnds) return view.near_end;
  return view.reverse == (artefact.group == Artefact::Group::kReverse);
}

void ArtefactSearch::add(const Artefact& artefact, double log10_cost, double likelihood, bool is_third_chromosome) {
  const double posterior = log10_scale_ + posteriors_->log10_prior(artefact.genotype) + log10_cost + likelihood;
  posteriors_->add(artefact.genotype, posterior);
  if (posterior > best_.log10_posterior) best_ = {artefact, log10_cost, posterior, is_third_chromosome};
}

bool ArtefactSearch::advance(std::vector<Artefact>& found) {
  const Artefact& artefact = best_.artefact;
  if (best_.is_third_chromosome || artefact.share == 0) return false;
  found.emplace_back(artefact).is_accepted = best_.log10_posterior > log10_current_;
  if (!found.back().is_accepted) return false;

  load_views(artefact.genotype, artefact.artefact_haplotype);
  if (artefact.group != Artefact::Group::kAll) load_groups();
  for (std::size_t index = 0; index < views_.size(); ++index) {
    if (!is_in_group(views_[index], artefact)) continue;
    Mixture& mixture = mixtures_[index];
    const double on_artefact = fragments_->likelihoods(static_cast<int>(index))[artefact.artefact_haplotype];
    mixture.other += mixture.own * artefact.share * on_artefact;
    mixture.own *= 1 - artefact.share;
  }
  if (artefact.group == Artefact::Group::kAll) {
    if (fragments_->have_duplications())
      overall_.other += overall_.own * artefact.share * fragments_->mean_duplicated({&artefact.artefact_haplotype, 1});
    overall_.own *= 1 - artefact.share;
  }
  foreign_fraction_ += artefact.cause == VcfFilter::kForeignReads ? artefact.share : 0;
  taken_ |= bit(artefact.artefact_haplotype);
  for (const int member : genotypes_->members(artefact.genotype)) {
    const bool is_stutter_source =
        artefact.cause == VcfFilter::kSlippage &&
        stutter_.expected_fraction(*model_, sample_, member, artefact.artefact_haplotype) > 0;
    required_events_ |=
        window_->haplotypes[member] & (is_stutter_source ? ~u64{0} : window_->haplotypes[artefact.artefact_haplotype]);
  }
  required_events_ &= events_of(artefact.genotype);
  log10_scale_ += best_.log10_cost;
  current_ = artefact.genotype;
  log10_current_ = best_.log10_posterior;

  // The same artefacts can occur with any other genotype that has the required events, which may now be the best.
  likelihoods_.compute_with_mixtures(*genotypes_, *fragments_, mixtures_, overall_, rescored_);
  const double scale = log10_current_ - posteriors_->log10_prior(current_) - rescored_[current_];
  for (int genotype = 0; genotype < genotypes_->count(); ++genotype) {
    if (genotype == artefact.genotype || (required_events_ & ~events_of(genotype)) != 0 ||
        std::ranges::count(genotypes_->members(genotype), artefact.artefact_haplotype) > 0)
      continue;
    const double posterior = scale + posteriors_->log10_prior(genotype) + rescored_[genotype];
    posteriors_->add(genotype, posterior);
    if (posterior <= log10_current_) continue;
    current_ = genotype;
    log10_current_ = posterior;
  }
  return true;
}

}  // namespace plait::genotype
