#include "callers/cram/cram_reader.hpp"
#include "callers/device/stages_on.hpp"
#include "callers/pairhmm/pair_hmm_simd.hpp"
#include "plait/detail/exec/host_executor.hpp"

namespace plait::device {
namespace {

/// The executor is the first base class, so that it is constructed before the stages that use it.
class CpuStages final : private HostExecutor, public StagesOn<HostExecutor> {
 public:
  explicit CpuStages(Arena& memory) : HostExecutor(memory), StagesOn(static_cast<HostExecutor&>(*this)) {}

 private:
  const graph::Assembly* assemble_windows(const WindowBatchView& batch, const AssemblySettings& settings) override {
    const std::span<graph::Assembly> assemblies = scratch<graph::Assembly>(batch.windows.size());
    graph::HostAssemblyMemory& memory = scratch<graph::HostAssemblyMemory>(1)[0];
    for (u32 index = 0; index < assemblies.size(); ++index)
      memory.assemble(SerialLanes(), batch[index], settings, assemblies[index]);
    return assemblies.data();
  }

  void run_pair_hmm(const PairBatchView& pairs, std::span<float> sums) override { pairhmm::score_pairs(pairs, sums); }

  void call_windows(const calls::CallJob& job) override { calls::call_windows_on_host(job); }

  std::optional<bam::FoundRecords> rebuild_records(const cram::CramRequest& request) override {
    return cram::rebuild_records(static_cast<HostExecutor&>(*this), request);
  }
};

class CpuDevice final : public Device {
 public:
  [[nodiscard]] bool is_gpu() const override { return false; }
  [[nodiscard]] std::string name() const override { return "CPU (" + pairhmm::simd_target() + ")"; }
  [[nodiscard]] std::size_t peak_memory_bytes() const override { return 0; }

  std::unique_ptr<TileStages> start_tile(Arena& results) override {
    results.clear();
    return std::make_unique<CpuStages>(results);
  }
};

}  // namespace

std::unique_ptr<Device> open_cpu_device() { return std::make_unique<CpuDevice>(); }

}  // namespace plait::device
