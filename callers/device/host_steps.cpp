#include "callers/device/host_steps.hpp"

#include "callers/bam/bam_reader.hpp"
#include "callers/device/cpu_device.hpp"
#include "callers/device/stages_on.hpp"
#include "plait/detail/exec/host_executor.hpp"

namespace plait {
namespace {

struct OwnExecutor {
  HostExecutor executor;
};

class StepsOnHost final : private OwnExecutor, public StagesOn<HostExecutor, HostSteps> {
 public:
  explicit StepsOnHost(Device& device) : StagesOn(executor), device_(&device) {}

  void take(const TileReads& tile) override {
    executor.clear();
    adopt(tile, tile.segments);
  }

  void let_cpu_help(bool helps) override { cpu_helps_ = helps; }

  bool read_bam(const BamRequest& request, Bases ref, std::span<LoadedSegment> segments, ReadCounts& counts) override {
    executor.clear();
    const std::optional<TileReads> tile = bam::read_bam(executor, request, ref, segments, counts);
    if (tile) adopt(*tile, segments);
    return tile.has_value();
  }

 private:
  BatchResultView run_device(const WindowBatchView& batch, const AssemblySettings& settings, DeviceRun& run) override {
    try {
      run = device_->run(batch, settings, result_);
    } catch (const DeviceFull&) {
      if (!cpu_helps_) throw;
      run = open_cpu_device()->run(batch, settings, result_);
    }
    return result_.view();
  }

  Device* device_;
  bool cpu_helps_ = true;
  BatchResult result_;
};

}  // namespace

std::unique_ptr<HostSteps> make_host_steps(Device& device) { return std::make_unique<StepsOnHost>(device); }

}  // namespace plait
