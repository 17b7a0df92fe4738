#pragma once

#include <optional>
#include <vector>

#include "callers/bam/bam_request.hpp"
#include "plait/detail/base/buffer.hpp"
#include "plait/detail/types/tile.hpp"
#include "src/io/alignments/read_files.hpp"

namespace plait::load {

/// One thread's way to the compressed blocks of a tile, for a device that reads BAM itself.
class BgzfLoader {
 public:
  /// All files must be local BAM files.
  BgzfLoader(const alignments::ReadFiles& files, const reads::ReadFilter& filter);

  void clear();

  /// Adds the next segment of the tile, with the blocks within kReadHalo of it or with none. False if they are not
  /// sound BGZF, or too many.
  bool add(const Segment& segment, bool with_blocks);

  /// Valid until the next change.
  [[nodiscard]] bam::BamRequest request() const {
    return {bytes_, blocks_, runs_, segments_, file_groups_, groups_, filter_};
  }

 private:
  void add_groups(int file);
  bool add_chunk(int file, alignments::AlignmentFile::Chunk chunk);
  bool append(int file, u64 from, u64 count);
  /// The size of the block at that byte, if a header is there.
  [[nodiscard]] std::optional<u32> block_size(std::size_t at) const;

  const alignments::ReadFiles* files_;
  reads::ReadFilter filter_;
  std::vector<bam::FileGroups> file_groups_;
  std::vector<bam::GroupFate> groups_;
  Buffer<u8> bytes_;
  std::vector<bam::BgzfBlock> blocks_;
  std::vector<bam::RecordRun> runs_;
  std::vector<bam::SegmentQuery> segments_;
};

}  // namespace plait::load
