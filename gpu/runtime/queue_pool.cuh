#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "gpu/runtime/gpu_executor.cuh"

namespace plait::gpu::runtime {

/// A pool of GPU queues. Each is an executor with a stream and the memory for one tile, so that one tile's copies and
/// slowest windows overlap the other tiles' kernels. Queues are created on demand, while the memory budget lasts.
class QueuePool {
 public:
  struct Release {
    QueuePool* pool;
    void operator()(GpuExecutor* executor) const {
      executor->stop();
      const std::scoped_lock lock(pool->mutex_);
      pool->idle_.push_back(executor);
      pool->freed_.notify_one();
    }
  };
  using Queue = std::unique_ptr<GpuExecutor, Release>;

  /// A tile of the usual size fits in a slab, and an eighth or more of the budget is left for those that do not.
  QueuePool(int gpu, std::size_t budget)
      : gpu_(gpu),
        memory_(budget),
        slab_(std::min(kSlab, budget / 2 / Arena::kAlignment * Arena::kAlignment)),
        unmade_(clamp_to<std::size_t>(budget / 8 * 7 / kSlab, 1, kMaxQueues)) {}

  [[nodiscard]] std::size_t peak_bytes() const { return memory_.peak(); }

  Queue acquire(Arena& results) {
    check(cudaSetDevice(gpu_), "opening the GPU");
    Queue queue(take(), Release{this});
    queue->start(results);
    return queue;
  }

 private:
  static constexpr std::size_t kSlab = std::size_t{448} << 20;
  static constexpr std::size_t kMaxQueues = 28;

  GpuExecutor* take() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return !idle_.empty() || unmade_ > 0; });
    if (idle_.empty()) {
      idle_.push_back(all_.emplace_back(std::make_unique<GpuExecutor>(memory_, slab_)).get());
      --unmade_;
    }
    GpuExecutor* executor = idle_.back();
    idle_.pop_back();
    return executor;
  }

  int gpu_;
  GpuMemory memory_;
  std::size_t slab_;
  std::size_t unmade_;
  std::vector<std::unique_ptr<GpuExecutor>> all_;
  std::vector<GpuExecutor*> idle_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace plait::gpu::runtime
