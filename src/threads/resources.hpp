#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>

namespace plait::threads {

inline constexpr int kMaxThreads = 4096;

/// The CPUs that this process may use: its affinity mask, or its control group's quota if that is lower.
int allowed_cpus();

/// The lowest CPU quota, rounded up, of the control group `group` under `root` and of its parents (version 1 or 2).
std::optional<int> cpu_quota(const std::filesystem::path& root, std::filesystem::path group);

std::size_t peak_host_memory_bytes();

}  // namespace plait::threads
