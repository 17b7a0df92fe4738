#include "callers/fragments.hpp"

#include <algorithm>

#include "callers/pair_hmm.hpp"

namespace plait {
namespace {

/// No fragment is trusted to be in the right place beyond this mapping quality.
constexpr u8 kMaxMappingQuality = 45;

}  // namespace

void Fragments::load(const ScoredWindow& window, int samples, bool weigh_mapping_quality) {
  haplotypes_ = window.haplotypes.size();
  starts_.assign(samples + 1, 0);
  reads_.clear();
  mapqs_.clear();
  likelihoods_.clear();
  covered_.resize(window.reads.size());
  best_likelihoods_.resize(window.reads.size());
  const std::size_t events = window.events.size();
  for (std::size_t read = 0; read < window.reads.size(); ++read) {
    u64 covered = 0;
    for (std::size_t event = 0; event < events; ++event)
      covered |= u64{window.sightings[(read * events) + event].covered} << event;
    covered_[read] = covered;
    best_likelihoods_[read] = std::ranges::max(window.likelihoods.subspan(read * haplotypes_, haplotypes_));
  }
  for (int first = 0, last = 0; first < size_of(window.reads); first = last) {
    while (last < size_of(window.reads) && window.reads[last].fragment == window.reads[first].fragment) ++last;
    add(window, {first, last}, weigh_mapping_quality);
    ++starts_[window.reads[first].sample + 1];
  }
  for (int sample = 0; sample < samples; ++sample) starts_[sample + 1] += starts_[sample];
}

void Fragments::add(const ScoredWindow& window, Range reads, bool weigh_mapping_quality) {
  reads_.push_back(reads);
  likelihoods_.resize(likelihoods_.size() + haplotypes_, 1.0);
  const std::span<double> product = std::span(likelihoods_).last(haplotypes_);
  u8& mapq = mapqs_.emplace_back(window.reads[reads.begin].mapq);
  for (int read = reads.begin; read < reads.end; ++read) {
    const std::span<const double> own = window.likelihoods.subspan(read * haplotypes_, haplotypes_);
    for (std::size_t h = 0; h < haplotypes_; ++h) product[h] *= own[h];
    mapq = std::min(mapq, window.reads[read].mapq);
  }
  const double best = std::ranges::max(product);
  const double misplaced =
      hmm::phred_table<double>()[weigh_mapping_quality ? std::min(mapq, kMaxMappingQuality) : kMaxMappingQuality];
  for (double& likelihood : product) likelihood = (likelihood / best) + misplaced;
}

}  // namespace plait
