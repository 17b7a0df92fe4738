#include <condition_variable>
#include <mutex>
#include <vector>

#include "gpu/assembly_stage.cuh"
#include "gpu/cuda_device.hpp"
#include "gpu/likelihood_stage.cuh"
#include "plait/detail/stopwatch.hpp"

namespace plait::gpu {
namespace {

/// Batches on the card at once: one's copies and slowest windows overlap the others' kernels.
constexpr int kMaxQueues = 6;

/// A stream with all the device memory that one batch needs.
class Queue {
 public:
  Queue(MemoryMeter& meter, int multiprocessors) : stream_(meter), assembly_(stream_, multiprocessors) {}

  DeviceSeconds run(const WindowBatch& batch, const AssemblySettings& settings, BatchResult& result) {
    Stopwatch watch;
    const WindowBatchView view{windows_.upload(batch.windows), ref_.upload(batch.ref), slices_.upload(batch.slices),
                               seeds_.upload(batch.seeds), upload(view_of(batch.columns))};
    const auto [pairs, pair_count] = assembly_.run(view, settings);
    const double assemble_seconds = watch.lap();
    likelihoods_.run(pairs, pair_count);
    assembly_.download(result);
    result.sums.resize(pair_count);
    likelihoods_.download(result.sums);
    stream_.wait("fetching results");
    return {assemble_seconds, watch.lap()};
  }

  double score(const PairBatchView& pairs, std::span<float> sums) {
    const PairBatchView view{slices_.upload(pairs.reads), upload(pairs.columns), groups_.upload(pairs.groups),
                             haplotypes_.upload(pairs.haplotypes), ref_.upload(pairs.haplotype_bases)};
    stream_.wait("copying reads");
    const Stopwatch watch;
    likelihoods_.run(view, sums.size());
    const double seconds = watch.seconds();
    likelihoods_.download(sums);
    stream_.wait("fetching results");
    return seconds;
  }

 private:
  BaseColumnsView upload(const BaseColumnsView& host) {
    return {columns_.bases.upload(host.bases), columns_.quals.upload(host.quals),
            columns_.insertion_quals.upload(host.insertion_quals), columns_.deletion_quals.upload(host.deletion_quals),
            columns_.extension_quals.upload(host.extension_quals)};
  }

  using Bytes = DeviceArray<u8>;
  Stream stream_;
  DeviceArray<BatchWindow> windows_{stream_};
  Bytes ref_{stream_};
  DeviceArray<Slice> slices_{stream_};
  DeviceArray<Event> seeds_{stream_};
  BaseColumnsOf<DeviceArray> columns_{Bytes(stream_), Bytes(stream_), Bytes(stream_), Bytes(stream_), Bytes(stream_)};
  DeviceArray<PairGroup> groups_{stream_};
  DeviceArray<Extent> haplotypes_{stream_};
  AssemblyStage assembly_;
  LikelihoodStage likelihoods_{stream_};
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const cudaDeviceProp& card) : name_(card.name) {
    // A queue comes to hold about half a gigabyte.
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "opening the card");
    for (int count = clamp_to(static_cast<int>(free >> 30), 1, kMaxQueues); count > 0; --count) {
      queues_.push_back(std::make_unique<Queue>(meter_, card.multiProcessorCount));
      idle_.push_back(queues_.back().get());
    }
  }

  [[nodiscard]] bool is_gpu() const override { return true; }
  [[nodiscard]] std::string name() const override { return name_; }
  [[nodiscard]] std::size_t peak_memory_bytes() const override { return meter_.peak(); }

  DeviceSeconds run(const WindowBatch& batch, const AssemblySettings& settings, BatchResult& result) override {
    if (batch.windows.empty()) {
      result = {};
      return {};
    }
    return borrow()->run(batch, settings, result);
  }

  double score(const PairBatchView& pairs, std::span<float> sums) override { return borrow()->score(pairs, sums); }

 private:
  struct GiveBack {
    CudaDevice* device;
    void operator()(Queue* queue) const {
      const std::scoped_lock lock(device->mutex_);
      device->idle_.push_back(queue);
      device->freed_.notify_one();
    }
  };

  std::unique_ptr<Queue, GiveBack> borrow() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !idle_.empty(); });
    Queue* queue = idle_.back();
    idle_.pop_back();
    return {queue, GiveBack{this}};
  }

  std::string name_;
  MemoryMeter meter_;
  std::vector<std::unique_ptr<Queue>> queues_;
  std::vector<Queue*> idle_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace

std::unique_ptr<Device> open_cuda_device() {
  int driver = 0;
  if (cudaDriverGetVersion(&driver) != cudaSuccess || driver == 0) {
    throw Error(Fault::kDevice, "GPU", "no NVIDIA driver is installed", "Install one, or use --device cpu");
  }
  cudaDeviceProp card{};
  check(cudaGetDeviceProperties(&card, 0), "looking for a card");
  // Threads that wait for the card sleep, and leave their cores to those that read.
  check(cudaSetDeviceFlags(cudaDeviceScheduleBlockingSync), "opening the card");
  if (const cudaError_t status = AssemblyStage::probe_kernels(); status != cudaSuccess) {
    throw Error(Fault::kDevice, card.name, cudaGetErrorString(status),
                "plait needs compute capability 7.5 or later and a build for it; or use --device cpu");
  }
  return std::make_unique<CudaDevice>(card);
}

}  // namespace plait::gpu
