#pragma once

#include "src/io/fasta/reference.hpp"
#include "src/load/bgzf_loader.hpp"
#include "src/load/read_loader.hpp"

namespace plait {

/// Loads a tile's reference, and its reads: compressed for a device that decodes them, or decoded by htslib. One thread
/// uses it, and what it returns is valid until the next tile.
class TileLoader {
 public:
  TileLoader(const ReadFiles& files, const Reference& reference, const ReadFilter& filter, bool keeps_names);

  /// Loads the reference of the segments that may have reads. `tile` must outlive the calls below.
  void start(const Tile& tile);
  /// Only for local BAM files. Nothing if their blocks are damaged or too many.
  std::optional<BamRequest> compressed_reads();
  TileReads decode_reads(ReadCounts& counts);

  [[nodiscard]] std::span<LoadedSegment> segments() { return segments_; }
  [[nodiscard]] std::span<const LoadedSegment> segments() const { return segments_; }
  [[nodiscard]] Bases ref() const { return ref_; }
  [[nodiscard]] RefView ref_of(int segment) const {
    return {segments_[segment].ref.of(ref_), segments_[segment].origin};
  }
  /// The same for a segment that may have no reads, in which case it is valid only until the next call.
  RefView fetch_ref(int segment);
  [[nodiscard]] const ReadSet& decoded_reads() const { return reads_; }

 private:
  const ReadFiles* files_;
  ReadFilter filter_;
  Reference reference_;
  ReadLoader loader_;
  std::optional<BgzfLoader> blocks_;
  const Tile* tile_ = nullptr;
  std::vector<LoadedSegment> segments_;
  Buffer<u8> ref_;
  Buffer<u8> fetched_ref_;
  ReadSet reads_;
};

}  // namespace plait
