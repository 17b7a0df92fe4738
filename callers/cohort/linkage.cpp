#include "callers/cohort/linkage.hpp"

#include <numeric>

namespace plait::cohort {
namespace {

/// An edge joins alleles that are at most this many apart in the cell's order.
constexpr int kReach = 64;
/// An edge needs this chi-square, the samples times r squared, since the best of many pairs is correlated by chance.
constexpr double kMinChiSquare = 8;
/// Each edge's chances are drawn towards the allele's frequency, as if by this many more haplotypes.
constexpr double kPseudoHaplotypes = 0.5;
/// Sites share fewer fragments the further apart they are, and none from this many bases.
constexpr double kSharedReadsReach = 200;
/// The prior share of autozygous samples is this, with the weight of one sample.
constexpr double kUsualAutozygosity = 0.02;
/// Rounds of expectation-maximisation: without a tree, and then with each of two trees.
constexpr std::array kRounds = {3, 4, 6};
/// They end early once the dosages of a sample and allele change by less than this on average.
constexpr double kSettled = 1e-3;

double scale_to_one(std::array<double, 3>& values) {
  const double sum = values[0] + values[1] + values[2];
  for (double& value : values) value *= 1 / sum;
  return sum;
}

/// The r squared of each allele's dosages with those of the next kReach alleles.
std::vector<float> correlations(std::span<const float> dosages, int alleles) {
  std::vector<double> sums(alleles);
  std::vector<float> products(static_cast<std::size_t>(alleles) * (kReach + 1));
  const std::size_t samples = dosages.size() / alleles;
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (int allele = 0; allele < alleles; ++allele) sums[allele] += dosages[(sample * alleles) + allele];
  }
  std::vector<float> centred(alleles + kReach);
  for (std::size_t sample = 0; sample < samples; ++sample) {
    for (int allele = 0; allele < alleles; ++allele)
      centred[allele] =
          dosages[(sample * alleles) + allele] - static_cast<float>(sums[allele] / static_cast<double>(samples));
    for (int allele = 0; allele < alleles; ++allele) {
      for (int gap = 0; gap <= kReach; ++gap)
        products[(allele * (kReach + 1)) + gap] += centred[allele] * centred[allele + gap];
    }
  }
  std::vector<float> squares(products.size());
  const auto variance = [&](std::size_t allele) { return products[allele * (kReach + 1)] + 1e-3F; };
  for (int allele = 0; allele < alleles; ++allele) {
    for (int gap = 1; gap <= kReach && allele + gap < alleles; ++gap) {
      const float product = products[(allele * (kReach + 1)) + gap];
      squares[(allele * (kReach + 1)) + gap] = product * product / (variance(allele) * variance(allele + gap));
    }
  }
  return squares;
}

/// 1 or 2 if the sample has that ploidy at every allele where it has data, or else 0.
int steady_ploidy(std::span<const LinkedAllele> alleles, int sample) {
  u64 seen = 0;
  for (const LinkedAllele& allele : alleles) seen |= bit(std::min(3, size_of(allele.likelihoods.of(sample)) - 1));
  for (const int ploidy : {1, 2}) {
    if ((seen & ~bit(0)) == bit(ploidy)) return ploidy;
  }
  return 0;
}

}  // namespace

Linkage::Linkage(std::span<const LinkedAllele> alleles, int samples) : ploidies_(samples), autozygosity_(samples) {
  if (alleles.empty()) return;
  for (int sample = 0; sample < samples; ++sample) {
    ploidies_[sample] = steady_ploidy(alleles, sample);
    diploid_samples_ += ploidies_[sample] == 2 ? 1 : 0;
  }
  nodes_.resize(alleles.size());
  for (int index = 0; index < size_of(nodes_); ++index) nodes_[index].allele = index;
  priors_.resize(at(samples, 0));
  std::vector<float> dosages(priors_.size());
  for (std::size_t stage = 0; stage < kRounds.size(); ++stage) {
    if (stage > 0) grow_tree(alleles, dosages);
    load_likelihoods(alleles);
    for (int round = 0; round < kRounds[stage]; ++round) {
      double change = 0;
      for (int sample = 0; sample < samples; ++sample) change += ploidies_[sample] == 0 ? 0 : update(sample, dosages);
      // The first round only fills the counts, and the phase of double heterozygotes needs the second.
      if (round > 0 && change < kSettled * static_cast<double>(dosages.size())) break;
    }
  }
}

// Prim's algorithm gives the spanning forest with the highest sum of r squared.
void Linkage::grow_tree(std::span<const LinkedAllele> alleles, std::span<const float> dosages) {
  const int count = size_of(alleles);
  const std::vector<float> squares = correlations(dosages, count);
  const auto r_squared = [&](int a, int b) { return squares[(std::min(a, b) * (kReach + 1)) + std::abs(a - b)]; };
  std::vector<double> best(count, kMinChiSquare / size_of(ploidies_));
  std::vector<int> parents(count, -1);
  constexpr double kTaken = -1;
  for (int index = 0; index < count; ++index) {
    const auto next = std::ranges::max_element(best);
    const int allele = static_cast<int>(next - best.begin());
    *next = kTaken;
    double sharing = 1;
    for (int other = std::max(0, allele - kReach); other < std::min(count, allele + kReach + 1); ++other) {
      const int distance = std::abs(alleles[allele].pos - alleles[other].pos);
      sharing += r_squared(allele, other) * std::max(0.0, 1 - (distance / kSharedReadsReach));
      if (best[other] == kTaken || r_squared(allele, other) <= best[other]) continue;
      best[other] = r_squared(allele, other);
      parents[other] = index;
    }
    nodes_[index] = {allele, parents[allele], 1 / sharing};
  }
}

void Linkage::load_likelihoods(std::span<const LinkedAllele> alleles) {
  likelihoods_.assign(priors_.size(), {1, 1, 1});
  own_counts_.assign(priors_.size(), {});
  for (int index = 0; index < size_of(nodes_); ++index) {
    const Node& node = nodes_[index];
    const auto tempered = [&](float likelihood) {
      constexpr double kAlone = 0.95;
      return node.weight > kAlone || likelihood == 1 ? likelihood
                                                     : std::pow(likelihood, static_cast<float>(node.weight));
    };
    for (int sample = 0; sample < size_of(ploidies_); ++sample) {
      const std::span<const float> values = alleles[node.allele].likelihoods.of(sample);
      if (ploidies_[sample] == 0 || values.size() == 1) continue;
      likelihoods_[at(sample, index)] = {tempered(values.front()), tempered(values[1]), tempered(values.back())};
    }
  }
}

double Linkage::update(int sample, std::span<float> dosages) {
  for (std::vector<Messages>& messages : messages_) messages.resize(nodes_.size());
  cavities_.assign(nodes_.size(), {});
  constexpr float kSurelyHeterozygous = 1e-12;
  bool may_be_autozygous = true;
  for (int index = 0; index < size_of(nodes_); ++index) {
    std::array<double, 4>& counts = nodes_[index].counts;
    for (std::size_t kind = 0; kind < counts.size(); ++kind)
      counts[kind] = std::max(0.0, counts[kind] - std::exchange(own_counts_[at(sample, index)][kind], 0));
    const double frequency = (counts[1] + counts[3] + 0.5) / (std::reduce(counts.begin(), counts.end()) + 1);
    for (const std::size_t side : {0, 1}) {
      messages_[0][index].chance[side] = messages_[1][index].chance[side] =
          (counts[(2 * side) + 1] + (kPseudoHaplotypes * frequency)) /
          (counts[2 * side] + counts[(2 * side) + 1] + kPseudoHaplotypes);
    }
    const std::array<float, 3>& likelihoods = likelihoods_[at(sample, index)];
    may_be_autozygous = may_be_autozygous && likelihoods[0] + likelihoods[2] > kSurelyHeterozygous;
  }

  double one_haplotype = ploidies_[sample] == 1 ? 1 : 0;
  const double log_one = may_be_autozygous ? propagate(sample, true, messages_[1]) : 0;
  if (ploidies_[sample] == 2) {
    const double log_two = propagate(sample, false, messages_[0]);
    autozygous_samples_ -= autozygosity_[sample];
    const double share = (std::max(0.0, autozygous_samples_) + kUsualAutozygosity) / diploid_samples_;
    if (may_be_autozygous)
      one_haplotype = share / (share + ((1 - share) * std::exp(std::min(log_two - log_one, 100.0))));
    autozygous_samples_ += autozygosity_[sample] = static_cast<float>(one_haplotype);
  }
  if (one_haplotype > 0) add_results(sample, messages_[1], one_haplotype, true);
  if (one_haplotype < 1) add_results(sample, messages_[0], 1 - one_haplotype, false);

  double change = 0;
  for (int index = 0; index < size_of(nodes_); ++index) {
    const Counts& own = own_counts_[at(sample, index)];
    for (std::size_t kind = 0; kind < own.size(); ++kind) nodes_[index].counts[kind] += own[kind];
    Triple& prior = cavities_[index];
    scale_to_one(prior);
    if (ploidies_[sample] == 1) prior[1] = prior[2];
    std::ranges::copy(prior, priors_[at(sample, nodes_[index].allele)].begin());
    const float dosage = 2 * (own[1] + own[3]) / std::reduce(own.begin(), own.end());
    change += std::abs(dosage - std::exchange(dosages[at(sample, nodes_[index].allele)], dosage));
  }
  return change;
}

// The state is the number of copies. One haplotype is a pair of equal ones, and never has one copy.
double Linkage::propagate(int sample, bool is_one_haplotype, std::vector<Messages>& messages) const {
  for (int index = 0; index < size_of(nodes_); ++index) {
    Messages& node = messages[index];
    const auto pair = [&](double a, double b) {
      return is_one_haplotype ? Triple{1 - a, 0, a} : Triple{(1 - a) * (1 - b), a + b - (2 * a * b), a * b};
    };
    const auto [without, with] = node.chance;
    node.step = {pair(without, without), pair(without, with), pair(with, with)};
    std::ranges::copy(likelihoods_[at(sample, index)], node.below.begin());
  }
  Log10Product evidence;
  for (int index = size_of(nodes_) - 1; index >= 0; --index) {
    Messages& node = messages[index];
    for (int copies = 0; copies < 3; ++copies)
      node.to_parent[copies] = std::inner_product(node.below.begin(), node.below.end(), node.step[copies].begin(), 0.0);
    if (nodes_[index].parent < 0) {
      evidence.multiply(node.to_parent[0]);
      continue;
    }
    Triple& below = messages[nodes_[index].parent].below;
    for (int copies = 0; copies < 3; ++copies) below[copies] *= node.to_parent[copies];
    if (is_one_haplotype) below[1] = 0;
    evidence.multiply(scale_to_one(below));
  }
  return evidence.value() * std::numbers::ln10;
}

void Linkage::add_results(int sample, std::span<const Messages> messages, double share, bool is_one_haplotype) {
  posteriors_.assign(nodes_.size(), {});
  for (int index = 0; index < size_of(nodes_); ++index) {
    const Messages& node = messages[index];
    const Triple parent = nodes_[index].parent < 0 ? Triple{1, 0, 0} : posteriors_[nodes_[index].parent];
    std::array<Triple, 3> joint{};
    Triple& posterior = posteriors_[index];
    for (int from = 0; from < 3; ++from) {
      const double weight = parent[from] / node.to_parent[from];
      for (int to = 0; to < 3; ++to) posterior[to] += joint[from][to] = weight * node.step[from][to] * node.below[to];
    }
    // A double heterozygote has the two alleles on one haplotype, or one on each.
    const auto [without, with] = node.chance;
    const double together = joint[1][1] * with * (1 - without) / (with + without - (2 * with * without));
    const double apart = joint[1][1] - together;
    const std::array counts = {(2 * joint[0][0]) + joint[0][1] + joint[1][0] + together,
                               (2 * joint[0][2]) + joint[0][1] + joint[1][2] + apart,
                               (2 * joint[2][0]) + joint[2][1] + joint[1][0] + apart,
                               (2 * joint[2][2]) + joint[2][1] + joint[1][2] + together};
    for (std::size_t kind = 0; kind < counts.size(); ++kind)
      own_counts_[at(sample, index)][kind] += static_cast<float>(share * counts[kind] / (is_one_haplotype ? 2 : 1));
    for (int copies = 0; copies < 3; ++copies)
      cavities_[index][copies] += share * posterior[copies] / likelihoods_[at(sample, index)][copies];
  }
}

std::span<const float> Linkage::prior(int allele, int sample) const {
  return std::span(priors_[at(sample, allele)]).first(ploidies_[sample] == 0 ? 0 : ploidies_[sample] + 1);
}

}  // namespace plait::cohort
