#include "callers/device/stages_on.hpp"
#include "gpu/cram_records.cuh"
#include "gpu/gpu_device.hpp"
#include "gpu/kernels/kernels.cuh"
#include "gpu/runtime/queue_pool.cuh"

namespace plait::gpu {
namespace {

/// The GPU memory that the driver takes for the context, the kernels and their stacks, once all have run.
constexpr std::size_t kDriverBytes = std::size_t{1024} << 20;
/// The part of that which it takes only after the context is made.
constexpr std::size_t kLateDriverBytes = std::size_t{384} << 20;

class GpuStages final : public device::StagesOn<runtime::GpuExecutor> {
 public:
  GpuStages(runtime::QueuePool::Queue queue, int multiprocessors)
      : StagesOn(*queue), queue_(std::move(queue)), multiprocessors_(multiprocessors) {}

  device::WindowResults score(const device::ScoreRequest& request) override {
    const device::WindowResults results = StagesOn::score(request);
    runtime::QueuePool::rest(queue_);
    return results;
  }

 private:
  const graph::Assembly* assemble_windows(const WindowBatchView& batch, const AssemblySettings& settings) override {
    return kernels::assemble_windows(*queue_, batch, settings, multiprocessors_);
  }

  void run_pair_hmm(const PairBatchView& pairs, std::span<float> sums) override {
    kernels::score_pairs(*queue_, pairs, sums);
  }

  void call_windows(const calls::CallJob& job) override { kernels::call_windows(*queue_, job, multiprocessors_); }

  std::optional<bam::FoundRecords> rebuild_records(const cram::CramRequest& request) override {
    return rebuild_cram_records(*queue_, request);
  }

  runtime::QueuePool::Queue queue_;
  int multiprocessors_;
};

class GpuDevice final : public device::Device {
 public:
  GpuDevice(const cudaDeviceProp& gpu, int index, std::size_t budget)
      : name_(gpu.name), multiprocessors_(gpu.multiProcessorCount), pool_(index, budget) {}

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::size_t tile_memory_bytes() const override { return pool_.slab_bytes(); }
  [[nodiscard]] std::size_t peak_memory_bytes() const override { return pool_.peak_bytes(); }

  std::unique_ptr<device::TileStages> start_tile(Arena& results) override {
    results.clear();
    return std::make_unique<GpuStages>(pool_.acquire(results), multiprocessors_);
  }

 private:
  std::string name_;
  int multiprocessors_;
  runtime::QueuePool pool_;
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
  int gpus = 0;
  runtime::check(cudaGetDeviceCount(&gpus), "looking for a GPU");
  return gpus;
}

}  // namespace

std::vector<std::string> describe_gpus() {
  std::vector<std::string> lines(count_gpus());
  for (int index = 0; index < size_of(lines); ++index) {
    cudaDeviceProp gpu{};
    runtime::check(cudaGetDeviceProperties(&gpu, index), "looking for a GPU");
    lines[index] = std::string(gpu.name) + ", compute capability " + std::to_string(gpu.major) + "." +
                   std::to_string(gpu.minor) + ", " + std::to_string(gpu.totalGlobalMem / 1'000'000'000) + " GB";
  }
  return lines;
}

std::unique_ptr<device::Device> open_gpu_device(const GpuOptions& options) {
  const int gpus = count_gpus();
  if (options.index >= gpus) {
    throw Error(Fault::kDevice, "GPU " + std::to_string(options.index),
                "the visible GPUs are numbered from 0 to " + std::to_string(gpus - 1), "Give one of them to --gpu");
  }
  cudaDeviceProp gpu{};
  runtime::check(cudaGetDeviceProperties(&gpu, options.index), "looking for a GPU");
  // Threads sleep while they wait for the GPU, which leaves their cores to the others.
  runtime::check(cudaInitDevice(options.index, cudaDeviceScheduleBlockingSync, cudaInitDeviceFlagsAreValid),
                 "opening the GPU");
  runtime::check(cudaSetDevice(options.index), "opening the GPU");
  if (const cudaError_t status = kernels::prepare_assembly(); status != cudaSuccess) {
    throw Error(Fault::kDevice, gpu.name, cudaGetErrorString(status),
                status == cudaErrorUnsupportedPtxVersion
                    ? "The NVIDIA driver is too old to compile this build for the GPU: update it, or use --device cpu"
                    : "plait needs compute capability 7.5 or later and a build for it; or use --device cpu");
  }
  const cudaError_t status = kernels::prepare_genotyping();
  if (status == cudaErrorMemoryAllocation) throw device::DeviceFull();
  runtime::check(status, "opening the GPU");
  std::size_t free = 0;
  std::size_t total = 0;
  runtime::check(cudaMemGetInfo(&free, &total), "opening the GPU");
  constexpr std::size_t kLeastBudget = std::size_t{64} << 20;
  if (free < kLateDriverBytes + kLeastBudget || options.max_bytes < kDriverBytes + kLeastBudget)
    throw device::DeviceFull();
  return std::make_unique<GpuDevice>(gpu, options.index,
                                     std::min(free - kLateDriverBytes, options.max_bytes - kDriverBytes));
}

}  // namespace plait::gpu
