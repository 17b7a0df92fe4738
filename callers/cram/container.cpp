#include "callers/cram/container.hpp"

#include <libdeflate.h>

#include <algorithm>

namespace plait::cram {
namespace {

using codecs::ByteReader;
using codecs::require;

u32 read_size(ByteReader& in) {
  const int size = in.itf8();
  require(size >= 0 && in.ok());
  return size;
}

/// Skips an array of numbers, and returns their count.
u32 skip_numbers(ByteReader& in) {
  const u32 count = read_size(in);
  require(count <= in.left());
  for (u32 index = 0; index < count; ++index) in.itf8();
  return count;
}

Cover read_cover(ByteReader& in) {
  const int contig = in.itf8();
  const i64 begin = i64{in.itf8()} - 1;
  return {contig, begin, begin + read_size(in)};
}

/// Reads the checksum of what was read since `start`.
void check_crc(ByteReader start, ByteReader& in) {
  const std::span<const u8> covered = start.bytes(in.used() - start.used());
  require(in.word() == libdeflate_crc32(0, covered.data(), covered.size()) && in.ok());
}

Block read_block(ByteReader& in) {
  const ByteReader start = in;
  Block block;
  block.method = static_cast<codecs::Method>(in.byte());
  block.content = static_cast<Block::Content>(in.byte());
  block.id = in.itf8();
  const u32 stored = read_size(in);
  block.size = read_size(in);
  block.data = in.bytes(stored);
  check_crc(start, in);
  require(block.method != codecs::Method::kRaw || stored == block.size);
  return block;
}

}  // namespace

ContainerHeader read_container_header(std::span<const u8> bytes) {
  ByteReader in(bytes);
  ContainerHeader header;
  header.body_bytes = in.word();
  header.cover = read_cover(in);
  header.records = in.itf8();
  // The number of the first record, and the counts of bases and blocks.
  in.skip_ltf8();
  in.skip_ltf8();
  in.itf8();
  header.slices = skip_numbers(in);
  check_crc(ByteReader(bytes), in);
  header.header_bytes = in.used();
  return header;
}

std::span<const u8> read_header_block(ByteReader& in, Block::Content content) {
  const Block block = read_block(in);
  require(block.method == codecs::Method::kRaw && block.content == content);
  return block.data;
}

StoredSlice read_slice(ByteReader& in) {
  ByteReader header(read_header_block(in, Block::kSliceHeader));
  StoredSlice slice;
  slice.cover = read_cover(header);
  slice.records = read_size(header);
  header.skip_ltf8();
  const u32 blocks = read_size(header);
  skip_numbers(header);
  slice.embeds_reference = header.itf8() >= 0;
  std::ranges::copy(header.bytes(slice.md5.size()), slice.md5.begin());
  require(header.ok() && blocks > 0 && read_block(in).content == Block::kCore);
  for (u32 index = 1; index < blocks; ++index)
    require(slice.external.emplace_back(read_block(in)).content == Block::kExternal);
  std::ranges::sort(slice.external, {}, &Block::id);
  require(std::ranges::adjacent_find(slice.external, {}, &Block::id) == slice.external.end());
  return slice;
}

}  // namespace plait::cram
