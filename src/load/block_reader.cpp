#include "src/load/block_reader.hpp"

#include <utility>

#include "src/io/files/bgzf.hpp"

namespace plait::load {
namespace {

/// Offsets in a request have 32 bits. This limit, for compressed and for decompressed bytes, leaves some to spare.
constexpr u64 kMaxRequestBytes = u64{15} << 28;

u32 offset_in_block(u64 offset) { return offset % files::kMaxBlockBytes; }

}  // namespace

void BlockReader::clear() {
  chunks_.clear();
  blocks_.clear();
  records_.clear();
  size_ = done_ = first_block_ = 0;
  has_failed_ = false;
}

bool BlockReader::add(const alignments::AlignmentFile& file, alignments::AlignmentFile::Chunk chunk) {
  const u64 first = chunk.begin >> files::kOffsetShift;
  u64 end = chunk.end >> files::kOffsetShift;
  if (offset_in_block(chunk.end) > 0) {
    std::array<u8, files::kBlockHeaderBytes> header{};
    if (!file.read_bytes(end, header) || files::block_size(header) == 0) return false;
    end += files::block_size(header);
  }
  if (chunk.end <= chunk.begin || end > file.size() || size_ + (end - first) > kMaxRequestBytes) return false;
  chunks_.push_back({&file, chunk, first, end});
  size_ += end - first;
  return true;
}

std::size_t BlockReader::read(std::span<u8> room) {
  const std::size_t before = done_;
  while (!has_failed_ && !has_read_all()) {
    FileChunk& chunk = chunks_[records_.size()];
    const std::span<u8> bytes = room.first(std::min<u64>(room.size(), chunk.end - chunk.next));
    if (bytes.size() < std::min<u64>(files::kMaxBlockBytes, chunk.end - chunk.next)) break;
    const std::size_t taken = chunk.file->read_bytes(chunk.next, bytes) ? take_blocks(bytes) : 0;
    chunk.next += taken;
    room = room.subspan(taken);
    has_failed_ = taken == 0 || (chunk.next == chunk.end && !finish_chunk(chunk.offsets));
  }
  return done_ - before;
}

std::size_t BlockReader::take_blocks(std::span<const u8> bytes) {
  constexpr u32 kHeader = files::kBlockHeaderBytes;
  const std::size_t before = done_;
  for (u32 size = 0; (size = files::block_size(bytes)) > 0 && size <= bytes.size(); bytes = bytes.subspan(size)) {
    const files::BlockFooter footer = files::footer_of(bytes.first(size));
    const Extent text{blocks_.empty() ? 0 : blocks_.back().text.end(), footer.decompressed_bytes};
    if (text.count > files::kMaxBlockBytes || text.end() > kMaxRequestBytes) break;
    blocks_.push_back(
        {{static_cast<u32>(done_ + kHeader), size - kHeader - files::kBlockFooterBytes}, text, footer.crc});
    done_ += size;
  }
  return done_ - before;
}

bool BlockReader::finish_chunk(alignments::AlignmentFile::Chunk chunk) {
  const Extent opening = blocks_[std::exchange(first_block_, blocks_.size())].text;
  const Extent closing = blocks_.back().text;
  if (offset_in_block(chunk.begin) > opening.count || offset_in_block(chunk.end) > closing.count) return false;
  const u32 begin = opening.first + offset_in_block(chunk.begin);
  const u32 end = offset_in_block(chunk.end) > 0 ? closing.first + offset_in_block(chunk.end) : closing.end();
  records_.push_back({begin, end - begin});
  return true;
}

}  // namespace plait::load
