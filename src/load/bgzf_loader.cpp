#include "src/load/bgzf_loader.hpp"

#include <algorithm>

#include "callers/bam/bam_fields.hpp"
#include "plait/detail/base/buffer.hpp"

namespace plait::load {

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
    return origin ? bam::ReadGroupInfo{hash, origin->sample, origin->library, bam::ReadGroupInfo::kKnown,
                                       files_->is_long(origin->library)}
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
  reader_.clear();
  runs_.clear();
  segments_.clear();
}

bool BgzfLoader::add(const Segment& segment, bool with_blocks) {
  const int length = files_->contigs()[segment.contig].length;
  const Range loaded = segment.range().padded(kReadHalo).within({0, length});
  segments_.push_back({segment.contig, length, loaded, segment.counted_range(), segment.counted_from});
  for (int file = 0; with_blocks && file < files_->size(); ++file) {
    for (const alignments::AlignmentFile::Chunk chunk : files_->file(file).chunks({segment.contig, loaded})) {
      if (!reader_.add(files_->file(file), chunk)) return false;
      runs_.push_back({{}, static_cast<u16>(segments_.size() - 1), static_cast<u32>(file)});
    }
  }
  return true;
}

bam::BamRequest BgzfLoader::request(std::span<const u8> bytes) {
  for (std::size_t run = 0; run < runs_.size(); ++run) runs_[run].text = reader_.records()[run];
  return {bytes, reader_.blocks(), runs_, segments_, file_groups_, groups_, filter_, files_->has_long_reads()};
}

}  // namespace plait::load
