#include "callers/genotype/fragments.hpp"

#include <algorithm>
#include <cmath>

#include "callers/pairhmm/pair_hmm.hpp"

namespace plait::genotype {
namespace {

/// MAPQ is capped at this, so that any fragment may be mismapped.
constexpr u8 kMaxMappingQuality = 45;
/// A mismapped fragment resembles the reference, or it would not have mapped here. Its first difference from a
/// haplotype is free, and each further one has this probability.
constexpr double kFurtherDifference = 0.05;
/// In bases. Most reads span a shorter tandem duplication.
constexpr int kShortestDuplication = 30;

constexpr auto kDifferenceProbabilities = [] {
  std::array<double, kMaxEvents + 1> probabilities{1, 1};
  for (int count = 2; count <= kMaxEvents; ++count)
    probabilities[count] = probabilities[count - 1] * kFurtherDifference;
  return probabilities;
}();

}  // namespace

void Fragments::load(const ScoredWindow& window, bool use_mapq) {
  haplotypes_ = window.haplotypes.size();
  reads_.clear();
  mapqs_.clear();
  likelihoods_.clear();
  bests_.clear();
  covered_by_fragment_.clear();
  covered_.resize(window.reads.size());
  best_likelihoods_.resize(window.reads.size());
  const std::size_t events = window.events.size();
  for (std::size_t read = 0; read < window.reads.size(); ++read) {
    u64 covered = 0;
    for (std::size_t event = 0; event < events; ++event)
      covered |= u64{window.at_events[(read * events) + event].covered} << event;
    covered_[read] = covered;
    best_likelihoods_[read] = std::ranges::max(window.likelihoods.subspan(read * haplotypes_, haplotypes_));
  }
  for (int first = 0, last = 0; first < size_of(window.reads); first = last) {
    while (last < size_of(window.reads) && window.reads[last].fragment == window.reads[first].fragment) ++last;
    add(window, {first, last}, use_mapq);
  }
  const double least = likelihoods_.empty() ? 1 : std::ranges::min(likelihoods_);
  orders_ = 1 + static_cast<int>(std::max(0.0, -std::log10(least)));
  find_duplications(window);
}

void Fragments::find_duplications(const ScoredWindow& window) {
  duplicated_.clear();
  for (int index = 0; index < size_of(window.events); ++index) {
    const Event& event = window.events[index];
    if (event.alt_length < kShortestDuplication || rightmost_end(event, window.ref) - event.pos < event.alt_length)
      continue;
    duplicated_.resize(haplotypes_);
    for (std::size_t h = 0; h < haplotypes_; ++h)
      duplicated_[h] += has_bit(window.haplotypes[h], index) ? event.alt_length : 0;
  }
  if (duplicated_.empty()) return;
  read_count_ = size_of(window.reads);
  double bases = 0;
  for (const ReadSummary& read : window.reads) bases += read.length;
  starts_ = std::max(1.0, window.core_length + (bases / std::max(1, read_count_)));
}

double Fragments::mean_duplicated(std::span<const int> haplotypes) const {
  double sum = 0;
  for (const int haplotype : haplotypes) sum += duplicated_[haplotype];
  return sum / size_of(haplotypes);
}

double Fragments::log10_exposure(double duplicated) const {
  return -read_count_ * std::log10(1 + (duplicated / starts_));
}

void Fragments::add(const ScoredWindow& window, Range reads, bool use_mapq) {
  reads_.push_back(reads);
  likelihoods_.resize(likelihoods_.size() + haplotypes_, 1.0);
  const std::span<double> product = std::span(likelihoods_).last(haplotypes_);
  u8& mapq = mapqs_.emplace_back(window.reads[reads.begin].mapq);
  u64 covered = 0;
  for (int read = reads.begin; read < reads.end; ++read) {
    covered |= covered_[read];
    const std::span<const double> of_read = window.likelihoods.subspan(read * haplotypes_, haplotypes_);
    for (std::size_t h = 0; h < haplotypes_; ++h) product[h] *= of_read[h];
    mapq = std::min(mapq, window.reads[read].mapq);
  }
  covered_by_fragment_.push_back(covered);
  const auto fittest = std::ranges::max_element(product);
  const double best = *fittest;
  const u64 shown = window.haplotypes[fittest - product.begin()];
  const double mismapped =
      pairhmm::phred_table<double>()[use_mapq ? std::min(mapq, kMaxMappingQuality) : kMaxMappingQuality];
  for (std::size_t h = 0; h < haplotypes_; ++h) {
    const int differences = count_bits(shown & ~window.haplotypes[h] & covered);
    product[h] = (product[h] / best) + std::max(kMinLikelihood, mismapped * kDifferenceProbabilities[differences]);
  }
  bests_.push_back(
      {*fittest, rivals_among(product, *fittest, kDecisiveRatio), static_cast<int>(fittest - product.begin())});
}

}  // namespace plait::genotype
