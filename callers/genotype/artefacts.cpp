#include "callers/genotype/artefacts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "plait/detail/base/multisets.hpp"

namespace plait::genotype {
namespace {

/// A window may have this many artefacts in one sample.
constexpr int kMaxArtefacts = 8;
constexpr int kReadEnd = 10;
/// A haplotype outside the set is looked at if this many fragments favour it.
constexpr int kLeastOutsiderFragments = 3;

/// The shares of a diploid sample's reads that an intruder may have. They shrink with a chromosome's share.
constexpr std::array kShares = {0.04, 0.1, 0.17, 0.25, 1.0 / 3, 0.42};
constexpr int kTenth = 1;
constexpr int kQuarter = 3;
constexpr int kThird = 4;
/// Foreign reads of several haplotypes may together have this share. More is a collapsed copy, or the sample's own.
constexpr double kMostForeign = 0.55;
constexpr double kLog10Negligible = 2;
constexpr double kLog10OneShare = -0.7;
/// For odds that two shares divide, or two alleles of which either may be the rarer.
constexpr double kLog10Half = -0.3;

constexpr std::array kErrorShares = {0.25, 0.5, 0.8};
/// Reads that share an error have doubtful qualities. The Phred cost is a multiple of their mean, and a clean variant
/// stays one whichever reads have it.
constexpr double kErrorCostPerQuality = 2.5;
constexpr double kLeastErrorCost = 25;
constexpr double kCleanQuality = 28;

/// A mean mapping quality under the best shows that the genome has a similar place. The aligner may then have brought
/// its reads here, or taken the sample's own there. These are the Phred odds against each, from a doubtful mean to the
/// best, which still leaves a chance because the reference lacks some such places.
constexpr double kDoubtfulMapq = 40;
constexpr std::array<double, 2> kGainedPhreds = {10, 40};
constexpr std::array<double, 2> kLostPhreds = {7, 50};

/// A repeat slips more or less often than others of its kind: the deviation of the logarithm of its rate.
constexpr double kStutterSpread = 0.4;

double log10_odds(std::array<double, 2> phreds, double trust) {
  return (-std::lerp(phreds[0], phreds[1], trust) / 10) + kLog10OneShare;
}

/// That a repeat gives `share` more of the reads than the `expected`, which the pair-HMM has allowed for.
double log10_more_stutter(double share, double expected) {
  const double deviations = std::log1p(share / expected) / kStutterSpread;
  return (-deviations * deviations / 2 * std::numbers::log10e) + kLog10OneShare;
}

}  // namespace

template <std::size_t kCount>
std::array<double, kCount> ArtefactSearch::log10_likelihoods(const Artefact& artefact,
                                                             std::array<double, kCount> shares) const {
  // A factor is at least about kLeastLikelihood, so this many need no check of their range.
  constexpr std::size_t kFactors = 6;
  std::array<Log10Product, kCount> products;
  for (std::size_t first = 0; first < views_.size(); first += kFactors) {
    std::array<double, kCount> factors{};
    factors.fill(1);
    for (std::size_t index = first; index < std::min(first + kFactors, views_.size()); ++index) {
      const View& view = views_[index];
      const double gain = static_cast<double>(is_in_group(view, artefact)) * view.gain;
      for (std::size_t own = 0; own < kCount; ++own) factors[own] *= view.on_set + (shares[own] * gain);
    }
    for (std::size_t own = 0; own < kCount; ++own) products[own].multiply(factors[own]);
  }
  std::array<double, kCount> log10s{};
  std::ranges::transform(products, log10s.begin(), &Log10Product::value);
  for (std::size_t own = 0; fragments_->have_duplications() && own < kCount; ++own) {
    const double duplicated = std::lerp(fragments_->mean_duplicated(genotypes_->members(artefact.genotype)),
                                        fragments_->mean_duplicated({&artefact.artefact_haplotype, 1}), shares[own]);
    log10s[own] += fragments_->log10_exposure(sample_, overall_.other + (overall_.own * duplicated));
  }
  return log10s;
}

double ArtefactSearch::weigh(const ScoredWindow& window, const Fragments& fragments, int sample,
                             const model::HaplotypePriors& priors, GenotypePosteriors& posteriors,
                             std::vector<Artefact>& found, const model::CopyNumberEvidence& copies) {
  genotypes_ = &posteriors.genotypes();
  if (genotypes_->ploidy() == 0) return 0;
  window_ = &window;
  fragments_ = &fragments;
  priors_ = &priors;
  posteriors_ = &posteriors;
  stutter_.start(window);
  copies_ = copies;
  sample_ = sample;
  own_ = fragments.of_sample(sample);
  from_ = posteriors.likeliest();
  log10_from_ = posteriors.log10_posterior(from_);
  taken_ = 0;
  relied_on_ = 0;
  overall_ = {};
  foreign_share_ = 0;
  mixtures_.assign(own_.length(), {});
  const double first_scale = log10_scale_ = -posteriors.log10_evidence();

  for (int round = 0; round < kMaxArtefacts; ++round) {
    best_ = {};
    favouring_ = count_favouring();
    try_outsiders();
    try_replacements(Stage::kOutsiders);
    if (best_.log10_posterior <= log10_from_) try_replacements(Stage::kMembers);
    if (!advance(found)) break;
  }
  return posteriors.normalise() - first_scale - posteriors.log10_prior(posteriors.likeliest());
}

std::array<int, kMaxHaplotypes> ArtefactSearch::count_favouring() const {
  const std::span<const int> members = genotypes_->members(from_);
  const int haplotypes = size_of(window_->haplotypes);
  std::array<int, kMaxHaplotypes> favouring{};
  if (haplotypes == 2 && members.front() != members.back()) return favouring;
  for (int fragment = own_.begin; fragment < own_.end; ++fragment) {
    const std::span<const double> likelihoods = fragments_->likelihoods(fragment);
    double most = 0;
    for (const int member : members) most = std::max(most, likelihoods[member]);
    for (u64 left = taken_; left != 0; left &= left - 1) most = std::max(most, likelihoods[lowest_bit(left)]);
    if (kDecisiveRatio * most >= fragments_->best_of(fragment)) continue;
    for (int h = 0; h < haplotypes; ++h) favouring[h] += likelihoods[h] > kDecisiveRatio * most ? 1 : 0;
  }
  return favouring;
}

// The set stays, and a haplotype that some fragments favour over all its members joins it.
void ArtefactSearch::try_outsiders() {
  for (int h = 0; h < size_of(window_->haplotypes); ++h) {
    if (favouring_[h] >= kLeastOutsiderFragments)
      try_artefact_haplotype({sample_, from_, h}, {.any_reads = true, .shared_errors = true});
  }
}

// Each member that stands alone in the set may be an intruder, with another member or an outsider in its place. Where
// the strands differ, any error of one strand fits far better than none, so it waits until the outsiders are explained.
void ArtefactSearch::try_replacements(Stage stage) {
  const std::span<const int> members = genotypes_->members(from_);
  if (members.front() == members.back()) return;
  for (int place = 0; place < size_of(members); ++place) {
    if (std::ranges::count(members, members[place]) > 1 || has_bit(taken_, members[place])) continue;
    for (int other = 0; other < size_of(window_->haplotypes); ++other) {
      const bool is_member = std::ranges::count(members, other) > 0;
      if (is_member ? stage == Stage::kOutsiders || other == members[place]
                    : favouring_[other] == 0 && !has_bit(taken_, other))
        continue;
      members_.assign(members.begin(), members.end());
      members_[place] = other;
      std::ranges::sort(members_);
      try_artefact_haplotype(
          {sample_, multiset_index(members_), members[place]},
          {.any_reads = is_member || stage == Stage::kOutsiders, .shared_errors = stage == Stage::kMembers});
    }
  }
}

void ArtefactSearch::look(int genotype, int artefact_haplotype) {
  const std::span<const int> members = genotypes_->members(genotype);
  const auto difference = [&](int member) {
    return window_->haplotypes[member] ^ window_->haplotypes[artefact_haplotype];
  };
  differences_ = difference(std::ranges::min(members, {}, [&](int member) { return count_bits(difference(member)); }));
  views_.resize(own_.length());
  View* view = views_.data();
  const double share = 1.0 / size_of(members);
  for (int fragment = own_.begin; fragment < own_.end; ++fragment) {
    const std::span<const double> likelihoods = fragments_->likelihoods(fragment);
    double sum = 0;
    double most = 0;
    for (const int member : members) {
      sum += likelihoods[member];
      most = std::max(most, likelihoods[member]);
    }
    AlleleSupport seen;
    find_read_at(*window_, *fragments_, fragment, differences_, seen);
    const Mixture mixture = mixtures_[fragment - own_.begin];
    view->on_set = mixture.other + (mixture.own * sum * share);
    view->gain = mixture.own * (likelihoods[artefact_haplotype] - (sum * share));
    view->mapq = fragments_->mapq(fragment);
    view->reverse = seen.read.reverse;
    view->near_end = seen.at_event.covered && seen.at_event.end_distance < kReadEnd;
    view->favours_artefact = likelihoods[artefact_haplotype] > kDecisiveRatio * most;
    view->at_event = seen.at_event;
    ++view;
  }
}

bool ArtefactSearch::only_drops_a_member(int genotype) const {
  return genotype != from_ && std::ranges::all_of(genotypes_->members(genotype), [&](int member) {
           return std::ranges::count(genotypes_->members(from_), member) > 0;
         });
}

double ArtefactSearch::expected_stutter(const Artefact& artefact) {
  const std::span<const int> members = genotypes_->members(artefact.genotype);
  double sum = 0;
  for (auto member = members.begin(); member != members.end();) {
    const auto next = std::upper_bound(member, members.end(), *member);
    sum += static_cast<double>(next - member) *
           stutter_.expected_share(*model_, sample_, *member, artefact.artefact_haplotype);
    member = next;
  }
  return sum / size_of(members);
}

void ArtefactSearch::try_artefact_haplotype(Artefact artefact, Explanations tried) {
  look(artefact.genotype, artefact.artefact_haplotype);
  if (std::ranges::none_of(views_, &View::favours_artefact)) return;
  u64 novel = window_->haplotypes[artefact.artefact_haplotype];
  for (const int member : genotypes_->members(artefact.genotype)) novel &= ~window_->haplotypes[member];
  // A member that makes way pays no less for its alleles than it did as the sample's own.
  double log10_alleles = only_drops_a_member(artefact.genotype) ? 0 : priors_->log10_of_haplotype(novel);
  log10_alleles =
      std::min(log10_alleles, posteriors_->log10_prior(from_) - posteriors_->log10_prior(artefact.genotype));
  if (tried.any_reads && parts_.has(model::Part::kForeignReads)) try_any_reads(artefact, novel, log10_alleles);
  if (tried.shared_errors && parts_.has(model::Part::kArtefacts)) try_shared_errors(artefact);
}

// It is 1 where the intruder's reads have the best mapping quality, and 0 where it is doubtful. An aligner with a
// scale of its own, as bowtie2 has, also lowers those of reads with mismatches, so there the other reads must agree.
double ArtefactSearch::mapq_trust() const {
  const int best = model_->learnt().samples[sample_].profile.best_mapq;
  std::array<int, 2> counts{};
  std::array<int, 2> sums{};
  for (const View& view : views_) {
    ++counts[view.favours_artefact ? 1 : 0];
    sums[view.favours_artefact ? 1 : 0] += std::min<int>(view.mapq, best);
  }
  double mean = static_cast<double>(sums[1]) / counts[1];
  if (best < kUniqueMappingQuality && counts[0] > 0) mean = std::max(mean, static_cast<double>(sums[0]) / counts[0]);
  const double scaled = mean * kUniqueMappingQuality / best;
  return std::max(0.0, (scaled - kDoubtfulMapq) / (kUniqueMappingQuality - kDoubtfulMapq));
}

// The explanations that hold for reads of any strand and place. They differ only in their priors for each share.
//
// Another place has the intruder's alleles as often as this one would. That its reads are the ones with low mapping
// quality is no evidence in itself: a true allele that a similar place shares does the same to them.
void ArtefactSearch::try_any_reads(Artefact artefact, u64 novel, double log10_alleles) {
  const model::SampleModel& sample = model_->learnt().samples[sample_];
  const model::AlleleBalance balance = sample.profile.balance;
  const std::span<const int> members = genotypes_->members(artefact.genotype);
  const int ploidy = size_of(members);
  std::array shares = kShares;
  for (double& share : shares) share *= 2.0 / std::max(2, ploidy);
  const auto likelihoods = log10_likelihoods(artefact, shares);

  const bool may_be_own = only_drops_a_member(artefact.genotype);
  // With such a likelihood a share adds next to nothing to the set's posterior, even before it pays its prior.
  const double hopeless = posteriors_->log10_posterior(artefact.genotype) - log10_scale_ -
                          posteriors_->log10_prior(artefact.genotype) - kLog10Negligible;
  const auto covering =
      static_cast<double>(std::ranges::count(views_, true, [](const View& v) { return v.at_event.covered; }));
  const double trust = mapq_trust();
  const double slipping = expected_stutter(artefact);
  const double log10_third = std::max(-balance.third / 10.0, std::log10(copies_.duplicated + 1e-9)) - (1 - trust);
  double log10_tenth = -balance.tenth / 10.0;
  // A chimera adds false alleles to one of the sample's haplotypes, and is no commoner in a diverged sample.
  if (differences_ == novel)
    log10_tenth =
        std::max(log10_tenth, (-sample.profile.chimeras / 10.0) - std::log10(model_->divergence(sample_).heterozygous));
  // Reads that map well make an excess of depth in one window less telling than the depth around it.
  const double depth_weight = 1 - (trust / 2);
  for (int index = 0; index < size_of(shares); ++index) {
    artefact.share = shares[index];
    const double likelihood = likelihoods[index];
    if (likelihood < hopeless) continue;
    const double rest = covering * (1 - artefact.share);
    artefact.cause = VcfFilter::kForeignReads;
    if (foreign_share_ + artefact.share <= kMostForeign)
      add(artefact,
          log10_alleles + log10_odds(kGainedPhreds, trust) +
              (depth_weight * sample.depth.log10_preference(rest, covering)),
          likelihood);
    artefact.cause = VcfFilter::kLowFraction;
    if (index <= kTenth && ploidy <= 2) add(artefact, log10_alleles + log10_tenth + kLog10Half, likelihood);
    artefact.cause = VcfFilter::kStutter;
    if (slipping > 0) add(artefact, log10_more_stutter(artefact.share, slipping), likelihood);

    if (may_be_own) {
      // The intruder made way for another member, but may instead be the sample's own, and short of reads.
      // If its reads went elsewhere, the rest are the depth of one chromosome, not of two.
      Log10Sum odds;
      if (ploidy == 2) odds.add(log10_odds(kLostPhreds, trust) + sample.depth.log10_preference(2 * rest, covering));
      if (index == kThird) odds.add(log10_third + kLog10Half);
      if (index == kQuarter) odds.add((-balance.quarter / 10.0) + kLog10Half);
      posteriors_->add(from_, log10_scale_ + posteriors_->log10_prior(from_) + odds.value() + likelihood);
    } else if (index == kThird && ploidy == 2 && members[0] != members[1] && slipping == 0) {
      try_third_chromosome(artefact, log10_third, likelihood);
    }
  }
}

// Three chromosomes are reported as the likeliest pair that is heterozygous at the same sites.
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
  // Skewed shares are common without a third chromosome, unless they are the rule.
  constexpr double kLog10ThirdHaplotype = -0.5;
  if (pair >= 0) add(artefact, log10_odds + std::max(log10_odds, kLog10ThirdHaplotype) + kLog10Half, likelihood, true);
}

// Errors come in runs. The first costs what their mean base quality says, and the others no more than variants beside
// it.
void ArtefactSearch::try_shared_errors(Artefact artefact) {
  const model::HaplotypePriors& priors = *priors_;
  artefact.cause = VcfFilter::kSharedError;
  // By group: how many bases show the intruder's alleles, and the sum of their qualities.
  std::array<std::pair<int, double>, 4> sums{};
  for (int index = 0; index < size_of(views_); ++index) {
    const View& view = views_[index];
    for (u64 left = view.favours_artefact ? differences_ : 0; left != 0; left &= left - 1) {
      AlleleSupport seen;
      seen.at_event = view.at_event;
      if (count_bits(differences_) > 1 &&
          !find_read_at(*window_, *fragments_, own_.begin + index, bit(lowest_bit(left)), seen))
        continue;
      const auto count_in = [&](Artefact::Group group) {
        ++sums[static_cast<int>(group)].first;
        sums[static_cast<int>(group)].second += seen.at_event.quality;
      };
      count_in(view.reverse ? Artefact::Group::kReverse : Artefact::Group::kForward);
      if (view.near_end) count_in(Artefact::Group::kReadEnds);
    }
  }
  for (const auto group : {Artefact::Group::kForward, Artefact::Group::kReverse, Artefact::Group::kReadEnds}) {
    artefact.group = group;
    const auto [wrong, qualities] = sums[static_cast<int>(group)];
    if (qualities >= kCleanQuality * wrong) continue;
    const double log10_others =
        priors.log10_of_haplotype(differences_) - priors.log10_of_haplotype(bit(lowest_bit(differences_)));
    const double cost = std::max(kLeastErrorCost, kErrorCostPerQuality * qualities / wrong);
    const auto likelihoods = log10_likelihoods(artefact, kErrorShares);
    for (int index = 0; index < size_of(kErrorShares); ++index) {
      artefact.share = kErrorShares[index];
      add(artefact, (-cost / 10) + log10_others - std::log10(kErrorShares.size()), likelihoods[index]);
    }
  }
}

bool ArtefactSearch::is_in_group(const View& view, const Artefact& artefact) {
  if (artefact.group == Artefact::Group::kAll) return true;
  if (artefact.group == Artefact::Group::kReadEnds) return view.near_end;
  return view.reverse == (artefact.group == Artefact::Group::kReverse);
}

void ArtefactSearch::add(const Artefact& artefact, double log10_cost, double likelihood, bool is_own) {
  const double posterior = log10_scale_ + posteriors_->log10_prior(artefact.genotype) + log10_cost + likelihood;
  posteriors_->add(artefact.genotype, posterior);
  if (posterior > best_.log10_posterior) best_ = {artefact, log10_cost, posterior, is_own};
}

bool ArtefactSearch::advance(std::vector<Artefact>& found) {
  const Artefact& artefact = best_.artefact;
  if (best_.is_own || artefact.share == 0) return false;
  found.emplace_back(artefact).is_taken = best_.log10_posterior > log10_from_;
  if (!found.back().is_taken) return false;

  look(artefact.genotype, artefact.artefact_haplotype);
  for (std::size_t index = 0; index < views_.size(); ++index) {
    if (!is_in_group(views_[index], artefact)) continue;
    Mixture& mixture = mixtures_[index];
    const double on_artefact =
        fragments_->likelihoods(own_.begin + static_cast<int>(index))[artefact.artefact_haplotype];
    mixture.other += mixture.own * artefact.share * on_artefact;
    mixture.own *= 1 - artefact.share;
  }
  if (artefact.group == Artefact::Group::kAll) {
    if (fragments_->have_duplications())
      overall_.other += overall_.own * artefact.share * fragments_->mean_duplicated({&artefact.artefact_haplotype, 1});
    overall_.own *= 1 - artefact.share;
  }
  foreign_share_ += artefact.cause == VcfFilter::kForeignReads ? artefact.share : 0;
  taken_ |= bit(artefact.artefact_haplotype);
  u64 own_events = 0;
  for (const int member : genotypes_->members(artefact.genotype)) {
    own_events |= window_->haplotypes[member];
    const bool stutter = artefact.cause == VcfFilter::kStutter &&
                         stutter_.expected_share(*model_, sample_, member, artefact.artefact_haplotype) > 0;
    relied_on_ |= window_->haplotypes[member] & (stutter ? ~u64{0} : window_->haplotypes[artefact.artefact_haplotype]);
  }
  relied_on_ &= own_events;
  log10_scale_ += best_.log10_cost;
  from_ = artefact.genotype;
  log10_from_ = best_.log10_posterior;

  // Any other set with the events that the artefacts rely on may have them too, and one may be better with it.
  likelihoods_.compute_with_mixtures(*genotypes_, *fragments_, sample_, mixtures_, overall_, rescored_);
  const double scale = log10_from_ - posteriors_->log10_prior(from_) - rescored_[from_];
  for (int genotype = 0; genotype < genotypes_->count(); ++genotype) {
    const std::span<const int> members = genotypes_->members(genotype);
    u64 events = 0;
    for (const int member : members) events |= window_->haplotypes[member];
    if (genotype == artefact.genotype || (relied_on_ & ~events) != 0 ||
        std::ranges::count(members, artefact.artefact_haplotype) > 0)
      continue;
    const double posterior = scale + posteriors_->log10_prior(genotype) + rescored_[genotype];
    posteriors_->add(genotype, posterior);
    if (posterior <= log10_from_) continue;
    from_ = genotype;
    log10_from_ = posterior;
  }
  return true;
}

}  // namespace plait::genotype
