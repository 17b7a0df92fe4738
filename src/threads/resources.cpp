#include "src/threads/resources.hpp"

#include <oneapi/tbb/info.h>
#include <sys/resource.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>

namespace plait::threads {

std::optional<int> cpu_quota(const std::filesystem::path& root, std::filesystem::path group) {
  std::optional<int> lowest;
  for (group = group.relative_path();; group = group.parent_path()) {
    // An unlimited quota reads "max" in cgroup v2 and -1 in v1.
    double quota = 0;
    double period = 0;
    if (!(std::ifstream(root / group / "cpu.max") >> quota >> period)) {
      std::ifstream(root / group / "cpu.cfs_quota_us") >> quota;
      std::ifstream(root / group / "cpu.cfs_period_us") >> period;
    }
    if (quota > 0 && period > 0) {
      const int cpus = static_cast<int>(std::ceil(quota / period));
      lowest = std::min(cpus, lowest.value_or(cpus));
    }
    if (group.empty()) return lowest;
  }
}

int allowed_cpus() {
  int cpus = tbb::info::default_concurrency();
  std::ifstream groups("/proc/self/cgroup");
  // A line is "number:controllers:path"; version 2 names no controllers.
  for (std::string number, controllers, path;
       std::getline(groups, number, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    cpus = std::min(cpus, cpu_quota("/sys/fs/cgroup/" + controllers, path).value_or(cpus));
  }
  return cpus;
}

std::size_t peak_host_memory_bytes() {
  rusage usage{};
  return getrusage(RUSAGE_SELF, &usage) == 0 ? static_cast<std::size_t>(usage.ru_maxrss) * 1024 : 0;
}

}  // namespace plait::threads
