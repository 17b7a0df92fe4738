#pragma once

#include <condition_variable>
#include <mutex>

namespace plait::threads {

/// Bounds the threads that do the heavy work of the host, where there are more threads than cores.
/// The counting_semaphore of GCC 12 spins, and can miss a release.
class Cores {
 public:
  explicit Cores(int count) : free_(count) {}

  void acquire() {
    std::unique_lock lock(mutex_);
    freed_.wait(lock, [&] { return free_ > 0; });
    --free_;
  }

  void release() {
    const std::scoped_lock lock(mutex_);
    ++free_;
    freed_.notify_one();
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
};

/// Holds a core while it lives; or, if not `kBusy`, lends out the one that is held. Without cores it does nothing.
template <bool kBusy>
class CoreTurn {
 public:
  explicit CoreTurn(Cores* cores) : cores_(cores) { become(kBusy); }
  CoreTurn(const CoreTurn&) = delete;
  CoreTurn& operator=(const CoreTurn&) = delete;
  ~CoreTurn() { become(!kBusy); }

 private:
  void become(bool busy) {
    if (cores_ != nullptr) busy ? cores_->acquire() : cores_->release();
  }

  Cores* cores_;
};

using Busy = CoreTurn<true>;
using Waiting = CoreTurn<false>;

}  // namespace plait::threads
