#pragma once

#include <vector>

#include "callers/reads/tile_reads.hpp"
#include "callers/stages/long_read_gaps.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::stages {

/// The ploidy from an index of the tile's reference on.
struct PloidyStep {
  u32 first;
  int ploidy;
};

struct ForcedEvent {
  int segment;
  Event event;
};

struct EvidenceRequest {
  std::span<const PloidyStep> ploidies;
  /// Sorted. A force-called SNP needs only one supporting read, and an indel, which aligners hide, only a read over it.
  std::span<const ForcedEvent> forced;
  std::span<const model::Design> designs;  ///< by library
  bool wants_bins = false;
  LibraryErrors errors{};  ///< needed only for long reads
};

/// Where a bin of a segment's contig lies among a tile's coverage bins. A segment may have two that are partial.
PLAIT_HD inline std::size_t bin_index(std::span<const reads::LoadedSegment> segments, int segment, int bin) {
  return (segments[segment].ref.first / model::kBinLength) + (std::size_t{2} * segment) +
         (bin - (segments[segment].origin / model::kBinLength));
}

inline std::size_t bin_count(std::span<const reads::LoadedSegment> segments) {
  return (segments.back().ref.end() / model::kBinLength) + (2 * segments.size());
}

struct FoundCandidate {
  Candidate candidate;  ///< `support` is 0 if it comes only from a force-called site
  int segment;
  u64 key;  ///< orders a segment's candidates, separately for those with and without support
};

/// What the evidence stage finds in a tile.
struct TileEvidence {
  std::span<const FoundCandidate> candidates;  ///< in any order, and valid until the next stage
  std::span<const model::CoverageBin> bins;    ///< by `bin_index`
  u32 reads_without_mapq = 0;
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const reads::Break> breaks{};  ///< of all samples, in any order
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const int> break_depths{};  ///< the sample's reads beside each of its own
};

/// A tile's candidates, in an order that does not depend on the device that found them.
class Candidates {
 public:
  void arrange(std::span<const FoundCandidate> found, int segments);

  /// Sorted by the start of their spans.
  [[nodiscard]] std::span<const Candidate> of(int segment) const { return by_segment_[segment].of(candidates_); }

 private:
  std::vector<const FoundCandidate*> order_;
  std::vector<Candidate> candidates_;
  std::vector<Extent> by_segment_;
};

}  // namespace plait::stages
