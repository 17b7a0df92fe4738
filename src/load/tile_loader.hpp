#pragma once

#include "src/io/fasta/reference.hpp"
#include "src/load/bgzf_loader.hpp"
#include "src/load/read_loader.hpp"

namespace plait::load {

/// Loads a tile's reference, and its reads: compressed for a device that decodes them, or decoded by htslib. One thread
/// uses it, and what it returns is valid until the next tile.
class TileLoader {
 public:
  TileLoader(const alignments::ReadFiles& files, const fasta::Reference& reference, const reads::ReadFilter& filter,
             bool keeps_names);

  /// Loads the reference of the segments that may have reads. `tile` must outlive the calls below.
  void start(const Tile& tile);
  /// Only for local BAM files. Nothing if their blocks are damaged or too many.
  std::optional<bam::BamRequest> compressed_reads();
  reads::TileReads decode_reads(reads::ReadCounts& counts);

  [[nodiscard]] std::span<reads::LoadedSegment> segments() { return segments_; }
  [[nodiscard]] std::span<const reads::LoadedSegment> segments() const { return segments_; }
  [[nodiscard]] Bases ref() const { return ref_; }
  [[nodiscard]] RefView ref_of(int segment) const {
    return {segments_[segment].ref.of(ref_), segments_[segment].origin};
  }
  /// The same for a segment that may have no reads, in which case it is valid only until the next call.
  RefView fetch_ref(int segment);
  [[nodiscard]] const reads::ReadSet& decoded_reads() const { return reads_; }

 private:
  const alignments::ReadFiles* files_;
  reads::ReadFilter filter_;
  fasta::Reference reference_;
  ReadLoader loader_;
  std::optional<BgzfLoader> blocks_;
  const Tile* tile_ = nullptr;
  std::vector<reads::LoadedSegment> segments_;
  Buffer<u8> ref_;
  Buffer<u8> fetched_ref_;
  reads::ReadSet reads_;
};

}  // namespace plait::load
