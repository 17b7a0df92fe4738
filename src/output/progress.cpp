#include "src/output/progress.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

namespace plait::output {

std::optional<std::string> Progress::advance(u64 bytes, u64 reads, double seconds) {
  bytes_ += bytes;
  reads_ += reads;
  if (seconds < due_ || bytes_ == 0 || bytes_ >= total_bytes_) return {};
  due_ = seconds + std::clamp(seconds / 10, kMinIntervalSeconds, kMaxIntervalSeconds);
  const double done = static_cast<double>(bytes_) / static_cast<double>(total_bytes_);
  const i64 left = std::llround(seconds * (1 - done) / done);
  return fmt::format("{:.0f}% done, {:.2f} M {}/s, {}:{:02}:{:02} left", 100 * done,
                     static_cast<double>(reads_) / seconds / 1e6, unit_, left / 3600, left / 60 % 60, left % 60);
}

}  // namespace plait::output
