#include "src/tiles/tile_source.hpp"

#include "plait/detail/base/stopwatch.hpp"

namespace plait::tiles {

std::unique_ptr<device::TileStages> TileSource::load(device::Device& device, const Tile& tile,
                                                     output::WorkCounts& work) {
  const Stopwatch watch;
  loader_.start(tile);
  const bool is_for_device = context_->reads_on_device && !loader_.ref().empty();
  std::unique_ptr<device::TileStages> stages;
  if (is_for_device && !context_->realigns && &device == context_->device)
    stages = context_->reads->are_local_crams() ? read_cram_on(device, work) : read_bam_on(device, work);
  if (is_for_device) ++work[stages ? output::Count::kTilesReadOnDevice : output::Count::kTilesLeftToHost];
  if (!stages) {
    const reads::TileReads reads = loader_.decode_reads(work.reads);
    stages = start_stages(device, work);
    stages->take_reads(reads);
  }
  work[output::Stage::kLoad] += watch.seconds() - work[output::Stage::kDeviceWait];
  return stages;
}

std::unique_ptr<device::TileStages> TileSource::start_stages(device::Device& device, output::WorkCounts& work) {
  const Stopwatch waiting;
  std::unique_ptr<device::TileStages> stages = device.start_tile(results_);
  work[output::Stage::kDeviceWait] += waiting.seconds();
  return stages;
}

std::unique_ptr<device::TileStages> TileSource::read_bam_on(device::Device& device, output::WorkCounts& work) {
  load::BgzfLoader* blocks = loader_.compressed_reads();
  if (blocks == nullptr) return nullptr;
  std::unique_ptr<device::TileStages> stages = start_stages(device, work);
  load::BlockReader& reader = blocks->reader();
  const auto bytes = stages->take_bytes(reader.size(), [&](std::span<u8> room) { return reader.read(room); });
  const bool is_read =
      reader.has_read_all() && stages->read_bam(blocks->request(bytes), loader_.ref(), loader_.segments(), work.reads);
  return is_read ? std::move(stages) : nullptr;
}

std::unique_ptr<device::TileStages> TileSource::read_cram_on(device::Device& device, output::WorkCounts& work) {
  const std::optional<cram::CramRequest> request = loader_.compressed_slices();
  if (!request) return nullptr;
  std::unique_ptr<device::TileStages> stages = start_stages(device, work);
  return stages->read_cram(*request, loader_.ref(), loader_.segments(), work.reads) ? std::move(stages) : nullptr;
}

}  // namespace plait::tiles
