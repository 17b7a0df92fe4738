#pragma once

#include <boost/core/noncopyable.hpp>
#include <condition_variable>
#include <mutex>

namespace plait::threads {

/// A semaphore that limits the threads doing CPU-heavy work, when there are more threads than cores. It replaces
/// std::counting_semaphore, which in GCC 12 spins and can miss a release.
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

  [[nodiscard]] int free() {
    const std::scoped_lock lock(mutex_);
    return free_;
  }

 private:
  std::mutex mutex_;
  std::condition_variable freed_;
  int free_;
};

/// Holds a core while it lives or, if not `kBusy`, releases the one that is held. It does nothing if `cores` is null.
template <bool kBusy>
class CoreGuard : boost::noncopyable {
 public:
  explicit CoreGuard(Cores* cores) : cores_(cores) { set_busy(kBusy); }
  ~CoreGuard() { set_busy(!kBusy); }

 private:
  void set_busy(bool busy) {
    if (cores_ != nullptr) busy ? cores_->acquire() : cores_->release();
  }

  Cores* cores_;
};

using Busy = CoreGuard<true>;
using Waiting = CoreGuard<false>;

}  // namespace plait::threads
