#include "callers/device/tile_stages.hpp"
#include "gpu/gpu_stages.cuh"
#include "gpu/kernels/assembly.cuh"
#include "gpu/kernels/pair_hmm.cuh"
#include "plait/detail/base/stopwatch.hpp"

namespace plait::gpu {
namespace {

/// What the driver takes for the context, the kernels and their stacks, once all have run.
constexpr std::size_t kDriverBytes = std::size_t{1024} << 20;
/// The part of that which it takes only after the context is made.
constexpr std::size_t kLateDriverBytes = std::size_t{384} << 20;

class CudaDevice final : public Device {
 public:
  CudaDevice(const cudaDeviceProp& card, int index, std::size_t budget)
      : name_(card.name), multiprocessors_(card.multiProcessorCount), pool_(index, budget) {}

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::size_t peak_memory_bytes() const override { return pool_.peak_bytes(); }

  DeviceRun run(const WindowBatchView& batch, const AssemblySettings& settings, BatchResult& result) override {
    DeviceRun run;
    if (batch.windows.empty()) {
      result = {};
      return run;
    }
    Stopwatch watch;
    Arena unused(host_memory(), 0, 0);
    const QueuePool::Loan executor = pool_.borrow(unused);
    run.wait_seconds = watch.lap();
    const WindowBatchView own = transferred(batch, [&](auto array) { return executor->upload(array); });
    run.assemble_seconds = watch.lap();
    const BatchResultView made = run_batch(*executor, own, settings, multiprocessors_, run);
    watch.lap();
    const auto fetch = [&]<class T>(std::span<const T> from, Buffer<T>& to) {
      to.resize(from.size());
      executor->copy_out<T>(from, to);
    };
    fetch(made.outcomes, result.outcomes);
    fetch(made.events, result.events);
    fetch(made.groups, result.groups);
    fetch(made.haplotype_events, result.haplotype_events);
    fetch(made.haplotypes, result.haplotypes);
    fetch(made.haplotype_bases, result.haplotype_bases);
    fetch(made.sums, result.sums);
    executor->wait();
    run.likelihood_seconds += watch.lap();
    return run;
  }

  double score(const PairBatchView& pairs, std::span<float> sums) override {
    Arena unused(host_memory(), 0, 0);
    const QueuePool::Loan executor = pool_.borrow(unused);
    const auto put = [&](auto array) { return executor->upload(array); };
    const PairBatchView own{put(pairs.reads), transferred(pairs.columns, put), put(pairs.groups), put(pairs.haplotypes),
                            put(pairs.haplotype_bases)};
    const std::span<float> own_sums = executor->keep<float>(sums.size());
    executor->wait();
    const Stopwatch watch;
    score_pairs(*executor, own, own_sums);
    executor->wait();
    const double seconds = watch.seconds();
    executor->copy_out<float>(own_sums, sums);
    executor->wait();
    return seconds;
  }

  std::unique_ptr<TileStages> lend_steps(Arena& results) override {
    return make_gpu_stages(pool_.borrow(results), multiprocessors_);
  }

 private:
  std::string name_;
  int multiprocessors_;
  QueuePool pool_;
};

int count_gpus() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw Error(Fault::kDevice, "GPU", "no NVIDIA driver is installed", "Install one, or use --device cpu");
  }
  // A driver runs the programs of its own major version of CUDA, and of earlier ones.
  constexpr int kPerMajorVersion = 1000;
  if (driver / kPerMajorVersion < CUDART_VERSION / kPerMajorVersion) {
    throw Error(
        Fault::kDevice, "GPU",
        "the NVIDIA driver is too old: it is for CUDA " + std::to_string(driver / kPerMajorVersion) +
            ", and this plait was built with CUDA " + std::to_string(CUDART_VERSION / kPerMajorVersion),
        "Update the driver, build plait with an nvcc that nvidia-smi's CUDA version allows, or use --device cpu");
  }
  int cards = 0;
  check(cudaGetDeviceCount(&cards), "looking for a card");
  return cards;
}

}  // namespace

std::vector<std::string> describe_gpus() {
  std::vector<std::string> lines(count_gpus());
  for (int index = 0; index < size_of(lines); ++index) {
    cudaDeviceProp card{};
    check(cudaGetDeviceProperties(&card, index), "looking for a card");
    lines[index] = std::string(card.name) + ", compute capability " + std::to_string(card.major) + "." +
                   std::to_string(card.minor) + ", " + std::to_string(card.totalGlobalMem / 1'000'000'000) + " GB";
  }
  return lines;
}

std::unique_ptr<Device> open_cuda_device(const GpuOptions& options) {
  const int cards = count_gpus();
  if (options.index >= cards) {
    throw Error(Fault::kDevice, "GPU " + std::to_string(options.index),
                "the visible cards are numbered from 0 to " + std::to_string(cards - 1), "Give one of them to --gpu");
  }
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, options.index), "looking for a card");
  // Threads that wait for the card sleep, and leave their cores to the others.
  check(cudaInitDevice(options.index, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid), "opening the card");
  check(cudaSetDevice(options.index), "opening the card");
  if (const cudaError_t status = probe_kernels(); status != cudaSuccess) {
    throw Error(Fault::kDevice, card.name, cudaGetErrorString(status),
                status == cudaErrorUnsupportedPtxVersion
                    ? "The NVIDIA driver is too old to compile this build for the card: update it, or use --device cpu"
                    : "plait needs compute capability 7.5 or later and a build for it; or use --device cpu");
  }
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "opening the card");
  constexpr std::size_t kLeastBudget = std::size_t{64} << 20;
  if (free < kLateDriverBytes + kLeastBudget || options.max_bytes < kDriverBytes + kLeastBudget) throw DeviceFull();
  return std::make_unique<CudaDevice>(card, options.index,
                                      std::min(free - kLateDriverBytes, options.max_bytes - kDriverBytes));
}

}  // namespace plait::gpu
