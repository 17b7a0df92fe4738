#pragma once

#include <vector>

#include "callers/bam/bam_request.hpp"
#include "src/io/alignments/alignment_file.hpp"

namespace plait::load {

/// Reads the BGZF blocks of some chunks of local BAM files piece by piece, so that they can go straight to a device.
class BlockReader {
 public:
  void clear();

  /// Returns false if the file does not have the chunk, or a request cannot hold it too.
  bool add(const alignments::AlignmentFile& file, alignments::AlignmentFile::Chunk chunk);
  /// The bytes of all their blocks.
  [[nodiscard]] std::size_t size() const { return size_; }

  /// A ByteSource of those bytes. It ends early if they are not valid BGZF.
  std::size_t read(std::span<u8> room);
  [[nodiscard]] bool has_read_all() const { return records_.size() == chunks_.size(); }

  [[nodiscard]] std::span<const bam::BgzfBlock> blocks() const { return blocks_; }
  /// By chunk, its records' place in the decompressed data.
  [[nodiscard]] std::span<const Extent> records() const { return records_; }

 private:
  struct FileChunk {
    const alignments::AlignmentFile* file;
    alignments::AlignmentFile::Chunk offsets;
    u64 next;  ///< the file offsets of what is still to be read
    u64 end;
  };

  /// Notes the whole blocks that `bytes` start with, and returns their size.
  std::size_t take_blocks(std::span<const u8> bytes);
  bool finish_chunk(alignments::AlignmentFile::Chunk chunk);

  std::vector<FileChunk> chunks_;
  std::size_t size_ = 0;
  std::size_t done_ = 0;
  bool has_failed_ = false;
  std::vector<bam::BgzfBlock> blocks_;
  std::size_t first_block_ = 0;  ///< of the chunk that is being read
  std::vector<Extent> records_;
};

}  // namespace plait::load
