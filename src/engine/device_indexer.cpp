#include "src/engine/device_indexer.hpp"

#include <algorithm>

#include "plait/detail/exec/host_memory.hpp"
#include "src/io/files/bgzf.hpp"
#include "src/load/block_reader.hpp"

namespace plait::engine {
namespace {

/// The virtual offset after the text before `at`. Indexes give the end of a block as the start of the next.
u64 offset_after(std::span<const bam::BgzfBlock> blocks, u64 first_block, u32 at) {
  const bam::BgzfBlock& block =
      *std::ranges::lower_bound(blocks, at, {}, [](const bam::BgzfBlock& one) { return one.text.end(); });
  if (at == block.text.end())
    return (first_block + block.bytes.end() + files::kBlockFooterBytes) << files::kOffsetShift;
  return ((first_block + block.bytes.first - files::kBlockHeaderBytes) << files::kOffsetShift) +
         (at - block.text.first);
}

std::optional<std::vector<bam::GroupStart>> find_groups(device::Device& device, load::BlockReader& reader,
                                                        int contigs) {
  try {
    Arena results = host_arena();
    const std::unique_ptr<device::TileStages> stages = device.start_tile(results);
    const std::span<const u8> bytes =
        stages->take_bytes(reader.size(), [&](std::span<u8> room) { return reader.read(room); });
    if (!reader.has_read_all()) return {};
    const std::array runs = {bam::RecordRun{reader.records()[0]}};
    const std::array queries = {bam::SegmentQuery{0, 0, {}, {}, 0, contigs}};
    const auto found =
        stages->group_records({bytes, reader.blocks(), runs, queries, {}, {}, {}}, alignments::kIndexWindowShift);
    return found ? std::optional(std::vector(found->begin(), found->end())) : std::nullopt;
  } catch (const device::DeviceFull&) {
    return {};
  }
}

}  // namespace

std::optional<std::vector<alignments::RecordGroup>> scan_chunk(device::Device& device,
                                                               const alignments::AlignmentFile& file,
                                                               alignments::AlignmentFile::Chunk chunk) {
  load::BlockReader reader;
  auto starts = reader.add(file, chunk) ? find_groups(device, reader, size_of(file.contigs())) : std::nullopt;
  if (!starts) return {};
  std::ranges::sort(*starts, {}, &bam::GroupStart::at);
  std::vector<alignments::RecordGroup> groups;
  for (std::size_t next = 1; const bam::GroupStart& start : *starts) {
    const u32 end = next < starts->size() ? (*starts)[next++].at : reader.records()[0].end();
    groups.push_back({start.contig, start.pos, start.pos, start.end,
                      offset_after(reader.blocks(), chunk.begin >> files::kOffsetShift, end)});
  }
  return groups;
}

}  // namespace plait::engine
