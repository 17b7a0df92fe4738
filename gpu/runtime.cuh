#pragma once
// Owners for what the CUDA runtime hands out. Every call's result is checked.

#include <cuda_runtime.h>

#include <atomic>
#include <cstddef>
#include <span>
#include <string>

#include "plait/detail/portable.hpp"
#include "plait/error.hpp"

namespace plait::gpu {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xffffffffU;

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw Error(Fault::kDevice, "GPU", std::string(cudaGetErrorString(status)) + " while " + doing,
              status == cudaErrorMemoryAllocation ? "Free memory on the card, or use --device cpu"
                                                  : "Check the card with nvidia-smi, or use --device cpu");
}

inline unsigned blocks_for(std::size_t items, unsigned per_block) { return (items + per_block - 1) / per_block; }

/// Counts the device memory that is held.
class MemoryMeter {
 public:
  void add(std::size_t bytes) {
    const std::size_t now = held_ += bytes;
    std::size_t peak = peak_;
    while (now > peak && !peak_.compare_exchange_weak(peak, now)) {
    }
  }
  void remove(std::size_t bytes) { held_ -= bytes; }
  [[nodiscard]] std::size_t peak() const { return peak_; }

 private:
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

class Stream {
 public:
  explicit Stream(MemoryMeter& meter) : meter_(&meter) {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
  }
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream() { cudaStreamDestroy(stream_); }

  [[nodiscard]] cudaStream_t get() const { return stream_; }
  [[nodiscard]] MemoryMeter& meter() const { return *meter_; }
  void wait(const char* doing) const { check(cudaStreamSynchronize(stream_), doing); }

 private:
  cudaStream_t stream_ = nullptr;
  MemoryMeter* meter_;
};

/// An array on the device that is used on one stream. It grows but never shrinks, so steady work allocates nothing.
template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(const Stream& stream) : stream_(&stream) {}
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { release(); }

  /// The contents are lost.
  std::span<T> resize(std::size_t size) {
    if (size > capacity_) {
      const std::size_t capacity = size + (size / 4);
      release();
      check(cudaMalloc(&data_, capacity * sizeof(T)), "allocating memory");
      capacity_ = capacity;
      stream_->meter().add(capacity_ * sizeof(T));
    }
    size_ = size;
    return span();
  }

  std::span<T> zeroed(std::size_t size) {
    resize(size);
    if (size > 0) check(cudaMemsetAsync(data_, 0, size * sizeof(T), stream_->get()), "clearing memory");
    return span();
  }

  std::span<const T> upload(std::span<const T> from) {
    resize(from.size());
    copy(data_, from.data(), from.size(), cudaMemcpyHostToDevice);
    return span();
  }

  /// Copies `to.size()` elements from `first` on. They are there once the stream has been waited for.
  void download(std::span<T> to, std::size_t first = 0) const {
    copy(to.data(), data_ + first, to.size(), cudaMemcpyDeviceToHost);
  }

  template <class Container>
  void download_all(Container& to) const {
    to.resize(size_);
    download(to);
  }

  [[nodiscard]] std::span<T> span() const { return {data_, size_}; }

 private:
  void copy(T* to, const T* from, std::size_t count, cudaMemcpyKind kind) const {
    if (count > 0) check(cudaMemcpyAsync(to, from, count * sizeof(T), kind, stream_->get()), "copying memory");
  }

  void release() {
    if (data_ != nullptr) cudaFree(data_);
    stream_->meter().remove(capacity_ * sizeof(T));
    data_ = nullptr;
    capacity_ = 0;
  }

  const Stream* stream_;
  T* data_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;
};

/// Runs a CUB algorithm, given as `call(storage, bytes)`: once to ask for its scratch size and once to do the work.
template <class Call>
void run_cub(DeviceArray<std::byte>& scratch, const char* doing, Call call) {
  std::size_t bytes = 0;
  check(call(nullptr, bytes), doing);
  check(call(scratch.resize(bytes + 1).data(), bytes), doing);
}

}  // namespace plait::gpu
