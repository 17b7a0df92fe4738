#pragma once

#include <vector>

#include "callers/bam/bam_request.hpp"
#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/tile.hpp"
#include "src/io/alignments/read_files.hpp"

namespace plait::load {

/// Loads a tile's BGZF blocks, still compressed, for a device that decodes BAM itself. Each thread has its own.
/// `add` needs all files to be local BAM files.
class BgzfLoader {
 public:
  BgzfLoader(const alignments::ReadFiles& files, const reads::ReadFilter& filter);

  void clear();

  /// Adds the tile's next segment and, if `with_blocks`, the blocks within kReadHalo of it. Returns false if they are
  /// not valid BGZF, or exceed what a request can hold.
  bool add(const Segment& segment, bool with_blocks);

  /// The request is valid until the next `add` or `clear`.
  [[nodiscard]] bam::BamRequest request() const {
    return {bytes_, blocks_, runs_, segments_, file_groups_, groups_, filter_};
  }

 private:
  void add_groups(int file);
  bool add_chunk(int file, alignments::AlignmentFile::Chunk chunk);
  bool append(int file, u64 from, u64 count);

  const alignments::ReadFiles* files_;
  reads::ReadFilter filter_;
  std::vector<bam::FileReadGroups> file_groups_;
  std::vector<bam::ReadGroupInfo> groups_;
  Buffer<u8> bytes_;
  std::vector<bam::BgzfBlock> blocks_;
  std::vector<bam::RecordRun> runs_;
  std::vector<bam::SegmentQuery> segments_;
};

}  // namespace plait::load
