#pragma once

#include "src/io/fasta/reference.hpp"
#include "src/load/bgzf_loader.hpp"
#include "src/load/cram_loader.hpp"
#include "src/load/read_loader.hpp"

namespace plait::load {

/// Loads a tile's reference and reads. The reads stay compressed for a device that decodes them, or are decoded by
/// htslib. Each thread has its own loader, and what it returns is valid until the next tile.
class TileLoader {
 public:
  TileLoader(const alignments::ReadFiles& files, const fasta::Reference& reference, const reads::ReadFilter& filter,
             bool keeps_names);

  /// Loads the reference of the segments that may have reads. `tile` must outlive the calls below.
  void start(const Tile& tile);
  /// Needs local BAM files. Returns null if the blocks are missing or too many. They are not read yet.
  BgzfLoader* compressed_reads();
  /// Needs local CRAM files. Returns nothing if the slices are corrupt, too many, or of a kind that only htslib
  /// decodes.
  std::optional<cram::CramRequest> compressed_slices();
  reads::TileReads decode_reads(reads::ReadCounts& counts);

  [[nodiscard]] std::span<reads::LoadedSegment> segments() { return segments_; }
  [[nodiscard]] std::span<const reads::LoadedSegment> segments() const { return segments_; }
  [[nodiscard]] Bases ref() const { return ref_; }
  [[nodiscard]] RefView ref_of(int segment) const {
    return {segments_[segment].ref.of(ref_), segments_[segment].origin};
  }
  /// Like `ref_of`, but also for a segment without reads, whose bases are valid only until the next call.
  RefView fetch_ref(int segment);
  [[nodiscard]] const reads::ReadSet& decoded_reads() const { return reads_; }

 private:
  const alignments::ReadFiles* files_;
  fasta::Reference reference_;
  ReadLoader loader_;
  BgzfLoader blocks_;
  CramLoader slices_;
  const Tile* tile_ = nullptr;
  std::vector<reads::LoadedSegment> segments_;
  Buffer<u8> ref_;
  Buffer<u8> fetched_ref_;
  reads::ReadSet reads_;
};

}  // namespace plait::load
