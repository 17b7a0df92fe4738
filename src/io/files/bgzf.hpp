#pragma once
// BGZF (SAM specification, section 4.1) one block at a time, so that threads can compress or copy blocks themselves.

#include <fstream>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "plait/detail/base/portable.hpp"

struct libdeflate_decompressor;

namespace plait::files {

inline constexpr u32 kBlockHeaderBytes = 18;
inline constexpr u32 kBlockFooterBytes = 8;
inline constexpr u32 kMaxBlockBytes = 1 << 16;  ///< both compressed and decompressed
/// The most uncompressed bytes that plait puts in a block.
inline constexpr std::size_t kMaxBlockData = 0xff00;

/// A virtual offset is a block's file offset shifted left by this, plus an offset in its decompressed data.
inline constexpr int kOffsetShift = 16;

/// The size of the block that `bytes` start with, or 0 if they do not start with a valid BGZF header.
u32 block_size(std::span<const u8> bytes);

struct BlockFooter {
  u32 crc;
  u32 decompressed_bytes;
};
BlockFooter footer_of(std::span<const u8> block);

/// Appends `text` as one block. An empty block is the EOF marker. ISA-L does the work: it makes a gVCF a tenth larger
/// than libdeflate does, in a third of the time.
void append_block(std::string_view text, std::string& bytes);
/// Appends as many blocks as `text` needs.
void append_blocks(std::string_view text, std::string& bytes);
/// Appends one block, given both `text` and its DEFLATE stream.
void append_deflated(std::string_view deflated, std::string_view text, std::string& bytes);
/// The same, given the CRC and the size of the text.
void append_deflated(std::string_view deflated, BlockFooter footer, std::string& bytes);

class BgzfReader {
 public:
  explicit BgzfReader(std::string path);

  /// Reads, decompresses and checks the block at that file offset.
  void read(u64 place);
  [[nodiscard]] std::string_view bytes() const { return bytes_; }
  [[nodiscard]] std::string_view text() const { return text_; }

 private:
  std::string path_;
  std::ifstream file_;
  std::unique_ptr<libdeflate_decompressor, void (*)(libdeflate_decompressor*)> inflater_;
  std::string bytes_;
  std::string text_;
};

}  // namespace plait::files
