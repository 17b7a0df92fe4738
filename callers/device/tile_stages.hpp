#pragma once
// What is asked of the side that holds a tile's reads, and what it answers. All arrays here are the host's.

#include "callers/bam/bam_request.hpp"
#include "callers/device/device.hpp"
#include "callers/gvcf/ref_confidence.hpp"
#include "callers/model/error_model.hpp"
#include "callers/reads/read_rules.hpp"
#include "callers/reads/tile_reads.hpp"
#include "plait/detail/types/window.hpp"

namespace plait {

/// The highest ploidy of any sample, from an index of the tile's reference on.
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
  /// Sorted. A SNP needs only one read to be a candidate, and an indel, which alignments hide, only a read over it.
  std::span<const ForcedEvent> forced;
  std::span<const Design> designs;  ///< by library
  int covered_samples = 0;          ///< how many samples get coverage bins: all, or none
};

/// Where a bin of a segment's contig lies among a tile's coverage bins. A segment may have two that are partial.
PLAIT_HD inline std::size_t bin_index(std::span<const LoadedSegment> segments, int sample, int segment, int bin) {
  const std::size_t per_sample = (segments[segments.size() - 1].ref.end() / kBinLength) + (2 * segments.size());
  return (sample * per_sample) + (segments[segment].ref.first / kBinLength) + (std::size_t{2} * segment) +
         (bin - (segments[segment].origin / kBinLength));
}

/// What is counted along with the candidates.
struct TileCoverage {
  std::span<const CoverageBin> bins;  ///< by `bin_index`
  u32 reads_without_mapq = 0;
};

struct FoundCandidate {
  Candidate candidate;  ///< without support if only a given event made it
  int segment;
  u64 key;  ///< orders those of a segment, with support and without
};

/// Fragments that touch a window but are not used in it.
struct LeftOut {
  int copies = 0;
  int too_deep = 0;
};

inline constexpr u32 kNoRead = ~0U;

/// Where a slice of a batch was cut from.
struct SliceSource {
  u32 read;
  u32 consulted;  ///< the mate that corrects its qualities, or kNoRead
  Range offsets;
  Range reach;  ///< the contig positions of `offsets`
};

struct ScoreRequest {
  const WindowPlan* plan = nullptr;
  const ErrorModel* model = nullptr;
  ReadRules rules;
  AssemblySettings assembly;
  bool with_reads = false;
};

struct ScoredBatch {
  BatchResultView result;
  std::span<const LeftOut> left_out;           ///< by window
  std::span<const u64> first_reads_at_events;  ///< the same
  std::span<const ReadAtEvent> at_events;      ///< [slice][event] in each window
  std::span<const ReadSummary> summaries;      ///< by slice
  std::span<const int> costs;                  ///< the same
  /// These, and the haplotypes' bases, are there only if they were asked for or a pair may have to be redone.
  WindowBatchView batch;
  std::span<const SliceSource> sources;
  u64 cells = 0;
  double batch_seconds = 0;
  DeviceRun run;
};

/// A stretch whose ends are ends of reference blocks.
struct RefBlockSpan {
  Range range;
  AltCopiesCost one_copy;
};

struct RefBlockRequest {
  int segment = 0;
  std::span<const RefBlockSpan> pieces;  ///< sorted, disjoint, and at least one
  BandOfGq bands{};
  bool each_base = false;
  double contamination = 0;
};

/// Holds one tile's reads at a time, on the host or on a card. One thread uses it.
class TileStages {
 public:
  virtual ~TileStages() = default;

  /// Starts a tile from its compressed blocks, and sets the segments' reads. False, with nothing changed, for anything
  /// but sound and sorted records: htslib then judges them.
  virtual bool read_bam(const BamRequest& request, Bases ref, std::span<LoadedSegment> segments,
                        ReadCounts& counts) = 0;

  /// In any order. Valid until the next call.
  virtual std::span<const FoundCandidate> find_candidates(const EvidenceRequest& request) = 0;

  /// Of the last `find_candidates`. Valid until the next tile.
  [[nodiscard]] virtual TileCoverage coverage() const = 0;

  /// Picks and cuts the windows' reads, assembles and scores. The answer is valid until the next tile.
  virtual ScoredBatch score(const ScoreRequest& request) = 0;

  /// What a sample's reads say for the reference along `range`. Valid until the next call.
  virtual std::span<const RefConfidenceCounts> ref_counts(int segment, int sample, Range range,
                                                          double contamination) = 0;

  /// The first sample's reference blocks, from the first piece to the last. Valid until the next call.
  virtual std::span<const RefBlock> blocks(const RefBlockRequest& request) = 0;
};

}  // namespace plait
