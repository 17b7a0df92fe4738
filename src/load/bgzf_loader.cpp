#include "src/load/bgzf_loader.hpp"

#include <algorithm>

#include "callers/bam/bam_fields.hpp"
#include "src/io/files/bgzf.hpp"

namespace plait::load {
namespace {

/// Offsets in a request have 32 bits. This limit, for compressed and for decompressed bytes, leaves some to spare.
constexpr u64 kMaxBytes = u64{15} << 28;

}  // namespace

BgzfLoader::BgzfLoader(const alignments::ReadFiles& files, const reads::ReadFilter& filter)
    : files_(&files), filter_(filter) {
  for (int file = 0; file < files.size(); ++file) add_groups(file);
}

void BgzfLoader::add_groups(int file) {
  const auto& left_out = files_->groups_left_out(file);
  const auto fate_of = [&](const std::string& id) {
    const u64 hash = bam::hash_bytes({reinterpret_cast<const u8*>(id.data()), id.size()});
    if (left_out.contains(id)) return bam::ReadGroupInfo{hash, 0, 0, bam::ReadGroupInfo::kLeftOut};
    const auto origin = files_->origin_of(file, id);
    return origin ? bam::ReadGroupInfo{hash, origin->sample, origin->library, bam::ReadGroupInfo::kKnown}
                  : bam::ReadGroupInfo{hash};
  };
  const std::size_t first = groups_.size();
  if (!left_out.empty() || files_->file(file).libraries().size() > 1) {
    for (const auto& [id, library] : files_->file(file).read_groups()) groups_.push_back(fate_of(id));
  }
  std::ranges::sort(std::span(groups_).subspan(first), {}, &bam::ReadGroupInfo::id_hash);
  // No read group's ID has a tab, so this is the fate of an unknown group.
  file_groups_.push_back({extent_since(groups_, first), fate_of("\t")});
}

void BgzfLoader::clear() {
  bytes_.clear();
  blocks_.clear();
  runs_.clear();
  segments_.clear();
}

bool BgzfLoader::add(const Segment& segment, bool with_blocks) {
  const int length = files_->contigs()[segment.contig].length;
  const Range loaded = segment.range().padded(kReadHalo).within({0, length});
  segments_.push_back({segment.contig, length, loaded, segment.range(), segment.counted_from});
  for (int file = 0; with_blocks && file < files_->size(); ++file) {
    for (const alignments::AlignmentFile::Chunk chunk : files_->file(file).chunks({segment.contig, loaded})) {
      if (!add_chunk(file, chunk)) return false;
    }
  }
  return true;
}

bool BgzfLoader::append(int file, u64 from, u64 count) {
  if (bytes_.size() + count > kMaxBytes) return false;
  // The decoder loads whole words, and so may read past the end.
  constexpr std::size_t kPaddingBytes = 8;
  if (bytes_.size() + count + kPaddingBytes > bytes_.capacity())
    bytes_.reserve(((bytes_.size() + count) * 3 / 2) + kPaddingBytes);
  return files_->file(file).read_bytes(from, grow(bytes_, count));
}

bool BgzfLoader::add_chunk(int file, alignments::AlignmentFile::Chunk chunk) {
  const auto in_block = [](u64 offset) { return static_cast<u32>(offset % files::kMaxBlockBytes); };
  constexpr u32 kHeader = files::kBlockHeaderBytes;
  const u64 first = chunk.begin >> files::kOffsetShift;
  const u64 last = chunk.end >> files::kOffsetShift;
  const bool ends_inside = in_block(chunk.end) > 0;
  std::size_t at = bytes_.size();
  if (chunk.end <= chunk.begin || !append(file, first, last - first + (ends_inside ? kHeader : 0))) return false;
  if (ends_inside) {
    // Only the last block's header tells how much more must be read.
    const u32 size = files::block_size(std::span(bytes_).last(kHeader));
    if (size == 0 || !append(file, last + kHeader, size - kHeader)) return false;
  }
  const std::size_t first_block = blocks_.size();
  while (at < bytes_.size()) {
    const u32 size = files::block_size(std::span(bytes_).subspan(at));
    if (size == 0 || at + size > bytes_.size()) return false;
    const files::BlockFooter footer = files::footer_of(std::span(bytes_).subspan(at, size));
    const Extent data{blocks_.empty() ? 0 : blocks_.back().text.end(), footer.decompressed_bytes};
    if (data.count > files::kMaxBlockBytes || data.end() > kMaxBytes) return false;
    blocks_.push_back({{static_cast<u32>(at + kHeader), size - kHeader - files::kBlockFooterBytes}, data, footer.crc});
    at += size;
  }
  const Extent opening = blocks_[first_block].text;
  const Extent closing = blocks_.back().text;
  if (in_block(chunk.begin) > opening.count || in_block(chunk.end) > closing.count) return false;
  const u32 begin = opening.first + in_block(chunk.begin);
  const u32 end = ends_inside ? closing.first + in_block(chunk.end) : closing.end();
  runs_.push_back({{begin, end - begin}, static_cast<u16>(segments_.size() - 1), static_cast<u32>(file)});
  return true;
}

}  // namespace plait::load
