#pragma once
// Owning wrappers for CUDA memory and streams.

#include <cuda_runtime.h>

#include <atomic>
#include <cstddef>
#include <cstring>
#include <memory>
#include <span>
#include <string>

#include "callers/device/device.hpp"
#include "plait/detail/exec/arena.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::gpu::runtime {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xffffffffU;

inline void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  throw Error(Fault::kDevice, "GPU", std::string(cudaGetErrorString(status)) + " while " + doing,
              status == cudaErrorMemoryAllocation ? "Free memory on the GPU, or use --device cpu"
                                                  : "Check the GPU with nvidia-smi, or use --device cpu");
}

inline unsigned blocks_for(std::size_t items, unsigned per_block) { return (items + per_block - 1) / per_block; }

/// Allocates GPU memory within a budget. It is thread-safe.
class GpuMemory final : public Arena::Source {
 public:
  explicit GpuMemory(std::size_t budget) : budget_(budget) {}

  std::byte* take(std::size_t bytes) override {
    void* piece = nullptr;
    const std::size_t now = held_ += rounded(bytes);
    const cudaError_t status = now > budget_ ? cudaErrorMemoryAllocation : cudaMalloc(&piece, bytes);
    if (status != cudaSuccess) held_ -= rounded(bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      throw device::DeviceFull();
    }
    check(status, "allocating memory");
    for (std::size_t peak = peak_; now > peak && !peak_.compare_exchange_weak(peak, now);) {
    }
    return static_cast<std::byte*>(piece);
  }

  void give_back(std::span<std::byte> piece) noexcept override {
    cudaFree(piece.data());
    held_ -= rounded(piece.size());
  }

  [[nodiscard]] std::size_t peak() const { return peak_; }

 private:
  /// The driver takes whole pages.
  static std::size_t rounded(std::size_t bytes) {
    constexpr std::size_t kPage = std::size_t{2} << 20;
    return (bytes + kPage - 1) / kPage * kPage;
  }

  std::size_t budget_;
  std::atomic<std::size_t> held_ = 0;
  std::atomic<std::size_t> peak_ = 0;
};

/// Copies go through pinned memory, so that they overlap other streams' kernels and the thread can sleep.
class Stream {
 public:
  Stream() {
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, kAboveLowestPriority), "creating a stream");
    stream_.reset(stream);
    void* pinned = nullptr;
    check(cudaMallocHost(&pinned, kPinnedBytes), "pinning memory");
    pinned_.reset(static_cast<std::byte*>(pinned));
  }

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }

  /// Returns `to`. `from` may change as soon as it returns.
  template <class T>
  std::span<const T> upload(std::span<const std::byte> from, std::span<T> to) {
    for (std::size_t done = 0; done < from.size();) {
      const std::span<std::byte> room = take_room(from.size() - done);
      std::memcpy(room.data(), &from[done], room.size());
      check(cudaMemcpyAsync(std::as_writable_bytes(to).data() + done, room.data(), room.size(), cudaMemcpyHostToDevice,
                            get()),
            "copying memory");
      done += room.size();
    }
    return to;
  }

  /// Returns the part of `to` that `source` filled.
  std::span<const u8> fill(std::span<u8> to, const ByteSource& source) {
    for (std::size_t done = 0;;) {
      const std::span<std::byte> room = take_room(std::min(to.size() - done, kLeastRoom));
      const std::size_t count = source({reinterpret_cast<u8*>(room.data()), room.size()});
      // Small pieces share the pinned memory.
      used_ = (room.data() - pinned_.get()) + aligned(count);
      if (count == 0) return to.first(done);
      check(cudaMemcpyAsync(to.data() + done, room.data(), count, cudaMemcpyHostToDevice, get()), "copying memory");
      done += count;
    }
  }

  /// Returns `to`, which is complete after `wait`.
  template <class T>
  std::span<const T> download(std::span<const std::byte> from, std::span<T> to) {
    for (std::size_t done = 0; done < from.size();) {
      const std::span<std::byte> room = take_room(from.size() - done);
      check(cudaMemcpyAsync(room.data(), from.data() + done, room.size(), cudaMemcpyDeviceToHost, get()),
            "copying memory");
      arriving_.emplace_back(room, std::as_writable_bytes(to).data() + done);
      done += room.size();
    }
    return to;
  }

  void wait() {
    check(cudaStreamSynchronize(get()), "computing");
    for (const auto& [room, to] : arriving_) std::memcpy(to, room.data(), room.size());
    abandon();
  }

  /// Forgets the downloads that were not waited for, once the stream is idle.
  void abandon() {
    arriving_.clear();
    used_ = 0;
  }

 private:
  static constexpr int kAboveLowestPriority = -1;
  static constexpr std::size_t kPinnedBytes = std::size_t{4} << 20;
  static constexpr std::size_t kLongestCopy = kPinnedBytes / 2;
  static_assert(kLeastRoom <= kLongestCopy);

  static std::size_t aligned(std::size_t size) {
    return (size + Arena::kAlignment - 1) / Arena::kAlignment * Arena::kAlignment;
  }

  std::span<std::byte> take_room(std::size_t wanted) {
    const std::size_t size = std::min(wanted, kLongestCopy);
    if (used_ + size > kPinnedBytes) wait();
    const std::span<std::byte> room(pinned_.get() + used_, size);
    used_ += aligned(size);
    return room;
  }

  template <auto kRelease>
  struct Release {
    void operator()(auto* handle) const { kRelease(handle); }
  };

  std::unique_ptr<CUstream_st, Release<cudaStreamDestroy>> stream_;
  std::unique_ptr<std::byte, Release<cudaFreeHost>> pinned_;
  std::size_t used_ = 0;
  std::vector<std::pair<std::span<const std::byte>, std::byte*>> arriving_;
};

}  // namespace plait::gpu::runtime
