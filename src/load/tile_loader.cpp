#include "src/load/tile_loader.hpp"

namespace plait::load {

TileLoader::TileLoader(const alignments::ReadFiles& files, const fasta::Reference& reference,
                       const reads::ReadFilter& filter, bool keeps_names)
    : files_(&files),
      reference_(reference),
      loader_(files, reference.indexed_path(), filter),
      blocks_(files, filter),
      slices_(files, reference_),
      reads_(keeps_names) {}

void TileLoader::start(const Tile& tile) {
  tile_ = &tile;
  segments_.clear();
  ref_.clear();
  for (const Segment& segment : tile.segments) {
    const Contig& contig = files_->contigs()[segment.contig];
    const Range range = segment.range().padded(kReferenceHalo).within({0, contig.length});
    const std::size_t first = ref_.size();
    // Probing for a read costs as much as loading 100 kb of reference, so it is skipped where reads are clearly dense.
    constexpr u64 kManyBytes = 1 << 20;
    const bool is_dense = tile.segments.size() == 1 && tile.bytes > kManyBytes + range.length();
    if (is_dense || loader_.may_have_reads(segment)) reference_.fetch(contig, range, grow(ref_, range.length()));
    segments_.push_back({range.begin, extent_since(ref_, first), {}});
  }
}

BgzfLoader* TileLoader::compressed_reads() {
  blocks_.clear();
  for (int index = 0; index < size_of(segments_); ++index) {
    if (!blocks_.add(tile_->segments[index], segments_[index].ref.count > 0)) return nullptr;
  }
  return &blocks_;
}

std::optional<cram::CramRequest> TileLoader::compressed_slices() {
  blocks_.clear();
  for (const Segment& segment : tile_->segments) blocks_.add(segment, /*with_blocks=*/false);
  return slices_.load(blocks_.request({}));
}

reads::TileReads TileLoader::decode_reads(reads::ReadCounts& counts) {
  reads_.clear();
  for (int index = 0; index < size_of(segments_); ++index) {
    const u32 first = reads_.size();
    reads_.start_segment(index);
    if (segments_[index].ref.count > 0) loader_.load(tile_->segments[index], kReadHalo, ref_of(index), reads_, counts);
    segments_[index].reads = extent_since(reads_, first);
  }
  return reads_.view(segments_, ref_);
}

RefView TileLoader::fetch_ref(int segment) {
  if (segments_[segment].ref.count > 0) return ref_of(segment);
  const Range range = tile_->segments[segment].range();
  fetched_ref_.resize(range.length());
  reference_.fetch(files_->contigs()[tile_->segments[segment].contig], range, fetched_ref_);
  return {fetched_ref_, range.begin};
}

}  // namespace plait::load
