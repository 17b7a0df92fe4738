// The manual against the program.

#include <gmock/gmock.h>

#include "tests/support/calling.hpp"

namespace plait::test {
namespace {

class Manual : public testing::Test {
 protected:
  void SetUp() override {
    if (!fs::exists(root / "docs")) GTEST_SKIP() << "the source tree is needed";
  }

  fs::path root = sample_folder().parent_path();
};

TEST_F(Manual, QuotesMessagesThatTheSourceHas) {
  std::string source;
  for (const char* folder : {"callers", "gpu", "include", "src"}) {
    for (const auto& entry : fs::recursive_directory_iterator(root / folder)) source += entry.is_directory() ? "" : read_file(entry);
  }
  int quoted = 0;
  for (const std::string& line : split(read_file(root / "docs/troubleshooting.md"), '\n')) {
    if (!line.starts_with("| `")) continue;
    const Lines parts = split(split(line, '|')[1], '`');
    for (std::size_t index = 1; index < parts.size(); index += 2, ++quoted) EXPECT_NE(source.find(parts[index]), std::string::npos) << parts[index];
  }
  EXPECT_GT(quoted, 30);
}

}  // namespace
}  // namespace plait::test
