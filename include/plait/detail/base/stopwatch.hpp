#pragma once

#include <chrono>
#include <utility>

namespace plait {

class Stopwatch {
 public:
  // nvcc 12.0 allows a const object only of a class with a constructor of its own.
  Stopwatch() : start_(Clock::now()) {}

  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

  /// The seconds since the last lap, or since the start.
  double lap() {
    const Clock::time_point before = std::exchange(start_, Clock::now());
    return std::chrono::duration<double>(start_ - before).count();
  }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_;
};

}  // namespace plait
