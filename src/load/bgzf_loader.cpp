#include "src/load/bgzf_loader.hpp"

#include <algorithm>
#include <cstring>

#include "callers/bam/bam_fields.hpp"
#include "src/io/files/bgzf.hpp"

namespace plait::load {
namespace {

constexpr u32 kHeader = 18;
constexpr u32 kTrailer = 8;
constexpr u32 kMaxBlockText = 1 << 16;
/// A request is indexed with 32 bits, and the text with some to spare.
constexpr u64 kMaxBytes = u64{15} << 28;

u32 number_at(const u8* bytes, int size) {
  u32 number = 0;
  std::memcpy(&number, bytes, size);
  return number;
}

}  // namespace

BgzfLoader::BgzfLoader(const alignments::ReadFiles& files, const reads::ReadFilter& filter)
    : files_(&files), filter_(filter) {
  for (int file = 0; file < files.size(); ++file) add_groups(file);
}

void BgzfLoader::add_groups(int file) {
  const auto& left_out = files_->groups_left_out(file);
  const auto fate_of = [&](const std::string& id) {
    const u64 hash = bam::hash_bytes({reinterpret_cast<const u8*>(id.data()), id.size()});
    if (left_out.contains(id)) return bam::GroupFate{hash, 0, 0, bam::GroupFate::kLeftOut};
    const auto origin = files_->origin_of(file, id);
    return origin ? bam::GroupFate{hash, origin->sample, origin->library, bam::GroupFate::kKnown}
                  : bam::GroupFate{hash};
  };
  const std::size_t first = groups_.size();
  if (!left_out.empty() || files_->file(file).libraries().size() > 1) {
    for (const auto& [id, library] : files_->file(file).read_groups()) groups_.push_back(fate_of(id));
  }
  std::ranges::sort(std::span(groups_).subspan(first), {}, &bam::GroupFate::id_hash);
  // No ID has a tab.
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
  // Readers take whole words.
  constexpr std::size_t kSpare = 8;
  if (bytes_.size() + count + kSpare > bytes_.capacity()) bytes_.reserve(((bytes_.size() + count) * 3 / 2) + kSpare);
  return files_->file(file).read_bytes(from, grow(bytes_, count));
}

std::optional<u32> BgzfLoader::block_size(std::size_t at) const {
  if (at + kHeader > bytes_.size()) return {};
  const u8* header = &bytes_[at];
  const u32 size = number_at(header + 16, 2) + 1;
  if (std::memcmp(header, "\37\213\10\4", 4) != 0 || std::memcmp(header + 10, "\6\0BC\2\0", 6) != 0 ||
      size <= kHeader + kTrailer)
    return {};
  return size;
}

bool BgzfLoader::add_chunk(int file, alignments::AlignmentFile::Chunk chunk) {
  const auto in_block = [](u64 offset) { return static_cast<u32>(offset % kMaxBlockText); };
  const u64 first = chunk.begin >> files::kOffsetShift;
  const u64 last = chunk.end >> files::kOffsetShift;
  const bool ends_inside = in_block(chunk.end) > 0;
  std::size_t at = bytes_.size();
  if (chunk.end <= chunk.begin || !append(file, first, last - first + (ends_inside ? kHeader : 0))) return false;
  if (ends_inside) {
    const std::optional<u32> size = block_size(bytes_.size() - kHeader);
    if (!size || !append(file, last + kHeader, *size - kHeader)) return false;
  }
  const std::size_t first_ref_block = blocks_.size();
  while (at < bytes_.size()) {
    const std::optional<u32> size = block_size(at);
    if (!size || at + *size > bytes_.size()) return false;
    const u8* trailer = &bytes_[at + *size - kTrailer];
    const Extent text{blocks_.empty() ? 0 : blocks_.back().text.end(), number_at(trailer + 4, 4)};
    if (text.count > kMaxBlockText || text.end() > kMaxBytes) return false;
    blocks_.push_back({{static_cast<u32>(at + kHeader), *size - kHeader - kTrailer}, text, number_at(trailer, 4)});
    at += *size;
  }
  const Extent opening = blocks_[first_ref_block].text;
  const Extent closing = blocks_.back().text;
  if (in_block(chunk.begin) > opening.count || in_block(chunk.end) > closing.count) return false;
  const u32 begin = opening.first + in_block(chunk.begin);
  const u32 end = ends_inside ? closing.first + in_block(chunk.end) : closing.end();
  runs_.push_back({{begin, end - begin}, static_cast<u16>(segments_.size() - 1), static_cast<u32>(file)});
  return true;
}

}  // namespace plait::load
