#include "callers/artefacts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "callers/multisets.hpp"
#include "callers/support.hpp"

namespace plait {
namespace {

/// A window may have this many artefacts in one sample.
constexpr int kMaxArtefacts = 4;
constexpr int kReadEnd = 10;

constexpr std::array kForeignShares = {0.1, 0.2, 0.3, 0.4};
constexpr std::array kErrorShares = {0.25, 0.5};
/// Reads that share an error have doubtful qualities. The Phred cost is a multiple of their mean, and a clean variant
/// stays one whichever reads have it.
constexpr double kErrorCostPerQuality = 2.5;
constexpr double kLeastErrorCost = 25;
constexpr double kCleanQuality = 28;

/// A mean mapping quality under the best shows that the genome has a similar place. The aligner may then have brought
/// its reads here, or taken the sample's own there. These are the Phred odds against each, from a doubtful mean to the
/// best, which still leaves a chance because the reference lacks some such places.
constexpr double kDoubtfulMapq = 40;
constexpr int kBestMapq = 60;
constexpr std::array<double, 2> kGainedPhreds = {10, 40};
constexpr std::array<double, 2> kLostPhreds = {7, 50};

double log10_odds(std::array<double, 2> phreds, double mapq) {
  const double trust = std::clamp((mapq - kDoubtfulMapq) / (kBestMapq - kDoubtfulMapq), 0.0, 1.0);
  return (-std::lerp(phreds[0], phreds[1], trust) / 10) - std::log10(kForeignShares.size());
}

}  // namespace

template <std::size_t kCount>
std::array<double, kCount> ArtefactSearch::log10_likelihoods(const Artefact& artefact,
                                                             std::array<double, kCount> shares) const {
  // A factor is at least about 1e-5, so this many need no check of their range.
  constexpr std::size_t kFactors = 8;
  std::array<Log10Product, kCount> products;
  for (std::size_t first = 0; first < views_.size(); first += kFactors) {
    std::array<double, kCount> factors{};
    factors.fill(1);
    for (std::size_t index = first; index < std::min(first + kFactors, views_.size()); ++index) {
      const View& view = views_[index];
      const Mixture mixture = mixtures_[index];
      const double gain = static_cast<double>(is_in_group(view, artefact)) * (view.on_intruder - view.on_set);
      for (std::size_t own = 0; own < kCount; ++own)
        factors[own] *= mixture.other + (mixture.own * (view.on_set + (shares[own] * gain)));
    }
    for (std::size_t own = 0; own < kCount; ++own) products[own].multiply(factors[own]);
  }
  std::ranges::transform(products, shares.begin(), &Log10Product::value);
  return shares;
}

void ArtefactSearch::weigh(const ScoredWindow& window, const Fragments& fragments, int sample, HaplotypeSets& sets,
                           std::vector<Artefact>& found) {
  from_ = sets.likeliest(sample);
  const std::span<const int> members = sets.members(from_);
  if (members.empty() || members.front() == members.back()) return;
  window_ = &window;
  fragments_ = &fragments;
  sets_ = &sets;
  own_ = fragments.of_sample(sample);
  mixtures_.assign(own_.length(), {});
  look(from_, members.front());
  log10_scale_ =
      sets.log10_posterior(sample, from_) - sets.log10_prior(from_) - log10_likelihoods({}, std::array{0.0})[0];

  for (int round = 0; round < kMaxArtefacts; ++round) {
    best_ = {};
    try_neighbours(sample);
    if (best_.log10_posterior <= sets.log10_posterior(sample, from_)) break;
    found.push_back(best_.artefact);
    accept(best_);
  }
  sets.normalise(sample);
}

// Each member that stands alone in the set may be an intruder, with any other haplotype in its place.
void ArtefactSearch::try_neighbours(int sample) {
  const std::span<const int> members = sets_->members(from_);
  for (int place = 0; place < size_of(members); ++place) {
    if (std::ranges::count(members, members[place]) > 1) continue;
    for (int other = 0; other < size_of(window_->haplotypes); ++other) {
      if (other == members[place]) continue;
      members_.assign(members.begin(), members.end());
      members_[place] = other;
      std::ranges::sort(members_);
      try_intruder({sample, multiset_index(members_), members[place]});
    }
  }
}

void ArtefactSearch::look(int set, int intruder) {
  const std::span<const int> members = sets_->members(set);
  const auto difference = [&](int member) { return window_->haplotypes[member] ^ window_->haplotypes[intruder]; };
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
    Support seen;
    sight(*window_, *fragments_, fragment, differences_, seen);
    view->on_set = sum * share;
    view->on_intruder = likelihoods[intruder];
    view->mapq = fragments_->mapq(fragment);
    view->reverse = seen.read.reverse;
    view->near_end = seen.sighting.covered && seen.sighting.end_distance < kReadEnd;
    view->favours_intruder = view->on_intruder > kDecisiveRatio * most;
    view->sighting = seen.sighting;
    ++view;
  }
}

void ArtefactSearch::try_intruder(Artefact artefact) {
  look(artefact.set, artefact.intruder);
  u64 novel = window_->haplotypes[artefact.intruder];
  for (const int member : sets_->members(artefact.set)) novel &= ~window_->haplotypes[member];
  double log10_alleles = 0;
  for (; novel != 0; novel &= novel - 1) log10_alleles += sets_->log10_allele_prior(std::countr_zero(novel));
  if (parts_.has(Part::kForeignReads)) try_foreign_reads(artefact, log10_alleles);
  if (parts_.has(Part::kArtefacts) && count_bits(differences_) == 1) try_shared_errors(artefact);
}

// The other place has the intruder's alleles as often as this one would. That its reads are the ones with low mapping
// quality is no evidence in itself: a true allele that a similar place shares does the same to them.
void ArtefactSearch::try_foreign_reads(Artefact artefact, double log10_alleles) {
  int covering = 0;
  int favouring = 0;
  double mapqs = 0;
  for (const View& view : views_) {
    covering += view.sighting.covered ? 1 : 0;
    favouring += view.favours_intruder ? 1 : 0;
    mapqs += view.favours_intruder ? std::min<int>(view.mapq, kBestMapq) : 0;
  }
  if (favouring == 0) return;
  const TypicalDepth& depth = model_->samples[artefact.sample].depth;
  const double log10_gained = log10_alleles + log10_odds(kGainedPhreds, mapqs / favouring);
  const double log10_lost = log10_scale_ + sets_->log10_prior(from_) + log10_odds(kLostPhreds, mapqs / favouring);
  // Where the intruder made way for the other member, it may instead be the sample's own, and short of reads. The
  // rest are then the depth of one chromosome, not of two.
  const std::span<const int> members = sets_->members(artefact.set);
  const bool may_be_own = members.size() == 2 && members[0] == members[1];
  const auto likelihoods = log10_likelihoods(artefact, kForeignShares);
  for (int index = 0; index < size_of(kForeignShares); ++index) {
    artefact.share = kForeignShares[index];
    const double rest = covering * (1 - artefact.share);
    const double likelihood = likelihoods[index];
    try_share(artefact, log10_gained + depth.log10_preference(rest, covering), likelihood);
    if (may_be_own)
      sets_->add_to_posterior(artefact.sample, from_,
                              log10_lost + depth.log10_preference(2 * rest, covering) + likelihood);
  }
}

void ArtefactSearch::try_shared_errors(Artefact artefact) {
  for (const auto group : {Artefact::Group::kForward, Artefact::Group::kReverse, Artefact::Group::kReadEnds}) {
    artefact.group = group;
    int wrong = 0;
    double qualities = 0;
    for (const View& view : views_) {
      if (!view.favours_intruder || !is_in_group(view, artefact)) continue;
      ++wrong;
      qualities += view.sighting.quality;
    }
    if (qualities >= kCleanQuality * wrong) continue;
    const double cost = std::max(kLeastErrorCost, kErrorCostPerQuality * qualities / wrong);
    const auto likelihoods = log10_likelihoods(artefact, kErrorShares);
    for (int index = 0; index < size_of(kErrorShares); ++index) {
      artefact.share = kErrorShares[index];
      try_share(artefact, (-cost / 10) - std::log10(kErrorShares.size()), likelihoods[index]);
    }
  }
}

bool ArtefactSearch::is_in_group(const View& view, const Artefact& artefact) {
  if (artefact.group == Artefact::Group::kAll) return true;
  if (artefact.group == Artefact::Group::kReadEnds) return view.near_end;
  return view.reverse == (artefact.group == Artefact::Group::kReverse);
}

void ArtefactSearch::try_share(const Artefact& artefact, double log10_cost, double likelihood) {
  const double posterior = log10_scale_ + sets_->log10_prior(artefact.set) + log10_cost + likelihood;
  sets_->add_to_posterior(artefact.sample, artefact.set, posterior);
  if (posterior > best_.log10_posterior) best_ = {artefact, log10_cost, posterior};
}

void ArtefactSearch::accept(const Candidate& candidate) {
  const Artefact& artefact = candidate.artefact;
  look(artefact.set, artefact.intruder);
  from_ = artefact.set;
  log10_scale_ += candidate.log10_cost;
  for (std::size_t index = 0; index < views_.size(); ++index) {
    if (!is_in_group(views_[index], artefact)) continue;
    Mixture& mixture = mixtures_[index];
    mixture.other += mixture.own * artefact.share * views_[index].on_intruder;
    mixture.own *= 1 - artefact.share;
  }
}

}  // namespace plait
