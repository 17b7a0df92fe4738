#include "tests/support/environment.hpp"

#include <hwy/targets.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "callers/device/device.hpp"
#include "callers/pairhmm/pair_hmm_simd.hpp"
#include "gpu/gpu_device.hpp"

namespace plait::test {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe)
  return value == nullptr ? "" : value;
}

struct Gpu {
  std::unique_ptr<device::Device> device;
  std::string reason;
};

const Gpu& the_gpu() {
  static const Gpu gpu = []() -> Gpu {
    try {
      return {gpu::open_gpu_device(), ""};
    } catch (const Error& error) {
      return {nullptr, error.what()};
    }
  }();
  return gpu;
}

}  // namespace

TemporaryFolder::TemporaryFolder() {
  std::string name = fs::temp_directory_path() / "plait-test-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  path_ = name;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TemporaryFolder::write(const std::string& name, const std::string& text) const {
  std::ofstream(path_ / name, std::ios::binary) << text;
  return path_ / name;
}

std::vector<std::string> TemporaryFolder::list() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string read_file(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return (std::ostringstream() << file.rdbuf()).str();
}

fs::path sample_folder() { return variable("PLAIT_SAMPLE").empty() ? PLAIT_SAMPLE_FOLDER : variable("PLAIT_SAMPLE"); }

fs::path real_data_folder() { return variable("PLAIT_TEST_DATA"); }

fs::path simulated_data_folder() { return variable("PLAIT_SIMULATED_DATA"); }

device::Device* device_named(const std::string& name) {
  static const std::unique_ptr<device::Device> cpu = device::open_cpu_device();
  return name == "cpu" ? cpu.get() : the_gpu().device.get();
}

std::string no_gpu_reason() { return the_gpu().reason; }

bool gpu_is_required() { return variable("PLAIT_REQUIRE_GPU") == "1"; }

void for_each_simd_target(const std::function<void()>& body) {
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    SCOPED_TRACE(hwy::TargetName(target));
    EXPECT_EQ(pairhmm::simd_target(), hwy::TargetName(target));
    testing::Test::RecordProperty(hwy::TargetName(target), "run");
    body();
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace plait::test
