#include "callers/stages/candidates.hpp"

#include <algorithm>
#include <set>
#include <tuple>

#include "plait/detail/base/buffer.hpp"

namespace plait::stages {
namespace {

/// Reads are soft-clipped at both ends of a long deletion or duplication, and one window must hold both. Clips with
/// many alleles between them mark a diverged stretch instead, whose windows must stay small. The input is sorted by
/// position.
void pair_clips(std::span<Candidate> candidates) {
  constexpr int kMostAllelesBetween = 5;
  const Candidate* previous = nullptr;
  for (Candidate& candidate : candidates) {
    if (!candidate.is_clip) continue;
    if (previous != nullptr && candidate.allele.pos - previous->allele.pos <= kMaxIndelLength &&
        &candidate - previous <= kMostAllelesBetween + 1) {
      candidate.span.begin = std::min(candidate.span.begin, previous->allele.pos);
    }
    previous = &candidate;
  }
}

}  // namespace

void Candidates::arrange(std::span<const FoundCandidate> found, int segments) {
  order_.clear();
  for (const FoundCandidate& one : found) order_.push_back(&one);
  std::ranges::sort(order_, {}, [](const FoundCandidate* one) {
    return std::tuple(one->segment, one->candidate.support == 0, one->key);
  });
  candidates_.clear();
  by_segment_.clear();
  auto next = order_.begin();
  for (int segment = 0; segment < segments; ++segment) {
    const std::size_t first = candidates_.size();
    const auto in_segment = [&] { return next != order_.end() && (*next)->segment == segment; };
    for (; in_segment() && (*next)->candidate.support > 0; ++next) candidates_.push_back((*next)->candidate);
    // The rest are force-called, and may repeat an allele that the reads support.
    std::set<Event> alleles;
    for (std::size_t index = first; in_segment() && index < candidates_.size(); ++index)
      alleles.insert(candidates_[index].allele);
    for (; in_segment(); ++next) {
      if (alleles.insert((*next)->candidate.allele).second) candidates_.push_back((*next)->candidate);
    }
    const std::span<Candidate> added = by_segment_.emplace_back(extent_since(candidates_, first)).of(candidates_);
    pair_clips(added);
    std::ranges::stable_sort(added, {}, [](const Candidate& candidate) { return candidate.span.begin; });
  }
}

}  // namespace plait::stages
