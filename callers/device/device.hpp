#pragma once
// The one run-time interface between the engine and the hardware. A Device makes the TileStages of a tile, which hold
// its reads and run every stage that touches them. Every device gives the same bits.

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "callers/bam/bam_request.hpp"
#include "callers/callable/survey.hpp"
#include "callers/calls/called_batch.hpp"
#include "callers/cram/cram_request.hpp"
#include "callers/fractions/allele_counts.hpp"
#include "callers/gvcf/ref_confidence.hpp"
#include "callers/pairhmm/scored_windows.hpp"
#include "callers/stages/candidates.hpp"
#include "plait/detail/exec/arena.hpp"

namespace plait::device {

struct ScoreRequest {
  const WindowPlan* plan = nullptr;
  const model::ErrorModel* model = nullptr;
  reads::ReadRules rules;
  AssemblySettings assembly;
  bool with_reads = false;  ///< also download the slices' bases and the haplotypes'
  int sample = 0;
  /// It is asked while the pair-HMM runs, and told how many bytes of scores the host would need. If it is empty or
  /// gives nothing, the host genotypes all windows.
  std::function<std::optional<calls::CallRequest>(std::size_t)> calls;
  bool with_names = false;  ///< download the summaries and groups even if the device genotypes all windows
};

struct WindowResults {
  pairhmm::ScoredBatch scored;
  calls::CalledBatch called;
};

/// The stages of one tile, in their order. One thread uses them. All arguments and results are in the host's memory.
/// Any of them throws DeviceFull if the tile does not fit.
class TileStages {
 public:
  virtual ~TileStages() = default;

  /// Copies up to `most` bytes to the device. The result is in its memory, and is only for the request of the next
  /// call.
  virtual std::span<const u8> take_bytes(std::size_t most, const ByteSource& source) = 0;
  /// Inflates and decodes the tile's BGZF blocks, and sets each segment's reads. It returns false, with `segments` and
  /// `counts` unchanged, unless all records are well-formed and sorted. htslib then reads them, or reports the error.
  virtual bool read_bam(const bam::BamRequest& request, Bases ref, std::span<reads::LoadedSegment> segments,
                        reads::ReadCounts& counts) = 0;
  /// The same for CRAM slices. It also returns false for the rare reads whose decoding is left to htslib.
  virtual bool read_cram(const cram::CramRequest& request, Bases ref, std::span<reads::LoadedSegment> segments,
                         reads::ReadCounts& counts) = 0;
  /// The alternative to those: takes reads that htslib decoded into a ReadSet. They must outlive the stages.
  virtual void take_reads(const reads::TileReads& reads) = 0;

  /// The stages below see the reads of one sample. If the tile has several, this chooses it, and sets each segment's
  /// reads. The results for the sample before are freed. `segments` must be the same each time, and outlive the stages.
  virtual void choose_sample(int sample, int samples, std::span<reads::LoadedSegment> segments) = 0;

  virtual stages::TileEvidence find_candidates(const stages::EvidenceRequest& request) = 0;
  /// Selects and slices each window's reads, assembles its haplotypes, and runs the pair-HMM. It may genotype it too.
  virtual WindowResults score(const ScoreRequest& request) = 0;
  /// Genotypes those windows again, with a tag for each slice, and replaces the calls in what `score` returned.
  virtual void call_with_tags(const calls::CallRequest& request, std::span<const i8> tags, WindowResults& results) = 0;

  /// The counts at each position, which are valid until the next call, and a gVCF's blocks.
  virtual std::span<const RefConfidenceCounts> ref_counts(const gvcf::RefCountRequest& request) = 0;
  virtual std::span<const gvcf::RefBlock> ref_blocks(const gvcf::RefBlockRequest& request) = 0;

  /// For --qc: a segment's depths, and the states of its bases. The result is valid until the next call.
  virtual callable::Survey survey(const callable::SurveyRequest& request) = 0;

  /// For calls at low fractions: the alleles that the alignments show often enough, in any order, and then their counts
  /// over all reads. Each result is valid until the next call.
  virtual std::span<const fractions::SeenAllele> find_seen_alleles(
      std::span<const fractions::SegmentSearch> searches) = 0;
  virtual std::span<const fractions::AlleleCounts> count_seen_alleles(const fractions::CountRequest& request) = 0;

  /// These two need no reads. The first is for indexing: it finds, in any order, where the records of the request's one
  /// run enter other windows of 2^`window_shift` bases, or nothing unless they are well-formed and sorted. The second
  /// compresses text in blocks of fewer than 2^16 bytes. Each result is valid until the next call.
  virtual std::optional<std::span<const bam::GroupStart>> group_records(const bam::BamRequest& request,
                                                                        int window_shift) = 0;
  virtual bam::DeflatedBlocks deflate(std::span<const u8> text, u32 block_bytes) = 0;

  /// Parts of `score` on their own, for tests and benchmarks. The second returns its computing time in seconds.
  virtual BatchResultView assemble_and_score(const WindowBatchView& batch, const AssemblySettings& settings) = 0;
  virtual double time_pair_hmm(const PairBatchView& pairs, std::span<float> sums) = 0;
};

/// The CPU or a GPU. Any thread may use it.
class Device {
 public:
  virtual ~Device() = default;

  [[nodiscard]] virtual bool is_gpu() const = 0;
  [[nodiscard]] virtual std::string name() const = 0;
  /// The memory that a GPU keeps ready for each tile. A tile may take more, but that stalls the others.
  [[nodiscard]] virtual std::size_t tile_memory_bytes() const { return 0; }
  [[nodiscard]] virtual std::size_t peak_memory_bytes() const = 0;

  /// On a GPU this blocks until a queue is free, and the queue is held until the stages are destroyed. Their results
  /// are allocated in `results`, which is cleared first, and stay valid after that.
  virtual std::unique_ptr<TileStages> start_tile(Arena& results) = 0;
};

/// Runs each tile's stages on the thread that asks for them.
std::unique_ptr<Device> open_cpu_device();

/// A tile needs more GPU memory than plait may take.
struct DeviceFull : Error {
  DeviceFull() : Error(Fault::kDevice, "GPU", "it has too little free memory", "Free some, or use --device cpu") {}
};

}  // namespace plait::device
