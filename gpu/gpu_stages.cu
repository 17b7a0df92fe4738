#include "callers/bam/bam_reader.hpp"
#include "callers/device/stages_on.hpp"
#include "gpu/gpu_stages.cuh"
#include "gpu/kernels/assembly.cuh"
#include "gpu/kernels/pair_hmm.cuh"

namespace plait::gpu {
namespace {

class GpuStages final : public StagesOn<GpuExecutor> {
 public:
  GpuStages(QueuePool::Loan executor, int multiprocessors)
      : StagesOn(*executor), loan_(std::move(executor)), multiprocessors_(multiprocessors) {}

  bool read_bam(const BamRequest& request, Bases ref, std::span<LoadedSegment> segments, ReadCounts& counts) override {
    const auto step = start("load");
    const std::optional<TileReads> tile = bam::read_bam(*loan_, request, ref, segments, counts);
    if (tile) adopt(*tile, segments);
    return tile.has_value();
  }

 private:
  BatchResultView run_device(const WindowBatchView& batch, const AssemblySettings& settings, DeviceRun& run) override {
    return run_batch(*loan_, batch, settings, multiprocessors_, run);
  }

  QueuePool::Loan loan_;
  int multiprocessors_;
};

}  // namespace

BatchResultView run_batch(GpuExecutor& executor, const WindowBatchView& batch, const AssemblySettings& settings,
                          int multiprocessors, DeviceRun& run) {
  Stopwatch watch;
  const BatchResultOf<Span> result = assemble_batch(executor, batch, settings, multiprocessors);
  run.assemble_seconds += watch.lap();
  score_pairs(executor, result.pairs(batch), result.sums);
  executor.wait();
  run.likelihood_seconds += watch.lap();
  run.on_gpu = true;
  return result.view();
}

std::unique_ptr<TileStages> make_gpu_stages(QueuePool::Loan executor, int multiprocessors) {
  return std::make_unique<GpuStages>(std::move(executor), multiprocessors);
}

}  // namespace plait::gpu
