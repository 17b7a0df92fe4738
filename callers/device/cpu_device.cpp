#include "callers/device/cpu_device.hpp"

#include "callers/device/tile_stages.hpp"
#include "callers/pairhmm/pair_hmm_simd.hpp"
#include "graph/cpu_assembler.hpp"
#include "plait/detail/base/stopwatch.hpp"

namespace plait {
namespace {

class CpuDevice final : public Device {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string name() const override { return "CPU (" + pairhmm::simd_target() + ")"; }
  [[nodiscard]] std::size_t peak_memory_bytes() const override { return 0; }

  DeviceRun run(const WindowBatchView& batch, const AssemblySettings& settings, BatchResult& result) override {
    const Stopwatch watch;
    graph::assemble_batch(batch, settings, result);
    const double assemble_seconds = watch.seconds();
    const PairBatchView pairs = result.pairs(batch);
    result.sums.resize(pairs.pair_count());
    return {0, assemble_seconds, score(pairs, result.sums), false};
  }

  std::unique_ptr<TileStages> lend_steps(Arena& /*results*/) override { return nullptr; }

  double score(const PairBatchView& pairs, std::span<float> sums) override {
    const Stopwatch watch;
    pairhmm::score_pairs(pairs, sums);
    return watch.seconds();
  }
};

}  // namespace

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace plait
