#pragma once
// What a test finds around it: folders, data sets, and a GPU or none.

#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "callers/device/device.hpp"
#include "plait/error.hpp"

namespace plait::test {

namespace fs = std::filesystem;

/// A new folder that is removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  [[nodiscard]] const fs::path& path() const { return path_; }
  std::string operator/(const std::string& name) const { return path_ / name; }
  /// Returns the new file's path.
  std::string write(const std::string& name, const std::string& text) const;  // NOLINT(modernize-use-nodiscard)
  /// The names in the folder, hidden ones too, sorted.
  [[nodiscard]] std::vector<std::string> list() const;

 private:
  fs::path path_;
};

std::string read_file(const fs::path& path);

/// test_data/, or $PLAIT_SAMPLE where the tests run away from the source tree.
fs::path sample_folder();

/// $PLAIT_TEST_DATA, or an empty path.
fs::path real_data_folder();

/// $PLAIT_SIMULATED_DATA, or an empty path.
fs::path simulated_data_folder();

/// "cpu" or "gpu". Null if there is no GPU, and then `no_gpu_reason` says why.
device::Device* device_named(const std::string& name);
std::string no_gpu_reason();
bool gpu_is_required();

/// Runs `body` once for each SIMD target that this build and this machine have, with its name in the trace.
void for_each_simd_target(const std::function<void()>& body);

/// The message of the Error that `body` throws, which must have the given fault.
template <class Body>
std::string error_of(Fault fault, Body body) {
  try {
    body();
  } catch (const Error& error) {
    EXPECT_EQ(error.fault(), fault) << error.what();
    return error.what();
  }
  return "no error";
}

}  // namespace plait::test

#define SKIP_WITHOUT_REAL_DATA()                 \
  if (::plait::test::real_data_folder().empty()) \
  GTEST_SKIP() << "PLAIT_TEST_DATA does not name a folder of real data sets"

/// PLAIT_REQUIRE_GPU=1 turns the skip into a failure.
#define SKIP_WITHOUT_DEVICE(name)                                                     \
  if (::plait::test::device_named(name) == nullptr) {                                 \
    ASSERT_FALSE(::plait::test::gpu_is_required()) << ::plait::test::no_gpu_reason(); \
    GTEST_SKIP() << ::plait::test::no_gpu_reason();                                   \
  }                                                                                   \
  static_assert(true)
