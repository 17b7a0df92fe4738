#pragma once

#include <vector>

#include "callers/bam/bam_request.hpp"
#include "plait/detail/types/tile.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/load/block_reader.hpp"

namespace plait::load {

/// Loads a tile's BGZF blocks, still compressed, for a device that decodes BAM itself. Each thread has its own.
/// `add` needs all files to be local BAM files.
class BgzfLoader {
 public:
  BgzfLoader(const alignments::ReadFiles& files, const reads::ReadFilter& filter);

  void clear();

  /// Adds the tile's next segment and, if `with_blocks`, the blocks within kReadHalo of it. Returns false if they are
  /// not in the files, or exceed what a request can hold.
  bool add(const Segment& segment, bool with_blocks);

  [[nodiscard]] BlockReader& reader() { return reader_; }

  /// `bytes` are all that the reader gave. The request is valid until the next `add` or `clear`.
  bam::BamRequest request(std::span<const u8> bytes);

 private:
  void add_groups(int file);

  const alignments::ReadFiles* files_;
  reads::ReadFilter filter_;
  std::vector<bam::FileReadGroups> file_groups_;
  std::vector<bam::ReadGroupInfo> groups_;
  BlockReader reader_;
  std::vector<bam::RecordRun> runs_;
  std::vector<bam::SegmentQuery> segments_;
};

}  // namespace plait::load
