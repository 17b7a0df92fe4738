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
    bool is_busy = true;

    void operator()(GpuExecutor* executor) const {
      executor->stop();
      const std::scoped_lock lock(pool->mutex_);
      pool->idle_.push_back(executor);
      if (is_busy) --pool->busy_;
      pool->freed_.notify_one();
    }
  };
  using Queue = std::unique_ptr<GpuExecutor, Release>;

  /// A tile of the usual size fits in a slab, and an eighth or more of the budget is left for those that do not.
  QueuePool(int gpu, std::size_t budget)
      : gpu_(gpu),
        memory_(budget),
        slab_(budget / 8 * 7 >= kLeastLargeSlabs * kLargeSlab
                  ? kLargeSlab
                  : std::min(kSlab, budget / 2 / Arena::kAlignment * Arena::kAlignment)),
        unmade_(clamp_to<std::size_t>(budget / 8 * 7 / slab_, 1, kMaxQueues)) {}

  [[nodiscard]] std::size_t slab_bytes() const { return slab_; }
  [[nodiscard]] std::size_t peak_bytes() const { return memory_.peak(); }

  Queue acquire(Arena& results) {
    check(cudaSetDevice(gpu_), "opening the GPU");
    Queue queue(take(), Release{this});
    queue->start(results);
    return queue;
  }

  /// Lets another tile start, since this one now mostly waits for the host.
  static void rest(Queue& queue) {
    Release& release = queue.get_deleter();
    const std::scoped_lock lock(release.pool->mutex_);
    if (std::exchange(release.is_busy, false)) --release.pool->busy_;
    release.pool->freed_.notify_one();
  }

 private:
  static constexpr std::size_t kSlab = std::size_t{448} << 20;
  static constexpr std::size_t kLargeSlab = 2 * kSlab;
  static constexpr std::size_t kLeastLargeSlabs = 20;
  static constexpr std::size_t kMaxQueues = 28;
  /// Streams share eight hardware channels, so more busy ones only wait behind each other.
  static constexpr int kMaxBusy = 12;

  GpuExecutor* take() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return busy_ < kMaxBusy && (!idle_.empty() || unmade_ > 0); });
    if (idle_.empty()) {
      idle_.push_back(all_.emplace_back(std::make_unique<GpuExecutor>(memory_, slab_)).get());
      --unmade_;
    }
    GpuExecutor* executor = idle_.back();
    idle_.pop_back();
    ++busy_;
    return executor;
  }

  int gpu_;
  GpuMemory memory_;
  std::size_t slab_;
  std::size_t unmade_;
  int busy_ = 0;
  std::vector<std::unique_ptr<GpuExecutor>> all_;
  std::vector<GpuExecutor*> idle_;
  std::mutex mutex_;
  std::condition_variable freed_;
};

}  // namespace plait::gpu::runtime
