#pragma once
// The headers of CRAM 3 containers, blocks and slices (CRAM specification, sections 7 and 8). Every checksum is
// verified. All functions throw codecs::LeftToHtslib for bytes that are invalid or cut short.

#include "callers/codecs/block_planner.hpp"

namespace plait::cram {

/// The contig of a container or slice that has reads of several.
inline constexpr int kSeveralContigs = -2;

/// The part of the reference that a container or slice covers.
struct Cover {
  int contig = 0;
  i64 begin = 0;  ///< 0-based
  i64 end = 0;
};

struct ContainerHeader {
  u32 header_bytes = 0;
  u32 body_bytes = 0;
  Cover cover;
  int records = 0;
  u32 slices = 0;
};

struct Block {
  enum Content : u8 { kFileHeader = 0, kCompressionHeader = 1, kSliceHeader = 2, kExternal = 4, kCore = 5 };

  codecs::Method method = codecs::Method::kRaw;
  Content content = kExternal;
  int id = 0;
  u32 size = 0;  ///< once it is decoded
  std::span<const u8> data;
};

using Md5 = std::array<u8, 16>;

struct StoredSlice {
  Cover cover;
  u32 records = 0;
  bool embeds_reference = false;
  Md5 md5{};  ///< of the reference that it covers, or zeros
  std::vector<Block> external;
};

/// `bytes` may go on after the header.
ContainerHeader read_container_header(std::span<const u8> bytes);
/// The next block, which must be uncompressed and have this content.
std::span<const u8> read_header_block(codecs::ByteReader& in, Block::Content content);
/// Reads a slice's header and all its blocks.
StoredSlice read_slice(codecs::ByteReader& in);

}  // namespace plait::cram
