#pragma once

#include <gmock/gmock.h>

#include "tests/support/calling.hpp"
#include "tests/support/program.hpp"

namespace plait::test {

/// Works in a copy of the sample, and writes into its folder out/.
class InSample : public testing::Test {
 protected:
  void SetUp() override {
    if (shell("command -v bcftools && command -v samtools && command -v bgzip").status != 0) {
      GTEST_SKIP() << "bcftools, samtools and bgzip are needed";
    }
    fs::copy(sample_folder(), folder.path());
    fs::create_directory(folder / "out");
  }

  [[nodiscard]] Outcome run(const std::string& commands) const {
    return shell("cd " + folder.path().string() + "\ncall() { plait call -R ref.fa -I reads.bam \"$@\"; }\n" +
                 commands);
  }

  /// Standard output of commands that must succeed.
  std::string ok(const std::string& commands) const {  // NOLINT(modernize-use-nodiscard)
    return succeed(commands).out;
  }

  /// Their standard error.
  [[nodiscard]] std::string log_of(const std::string& commands) const { return succeed(commands).err; }

  [[nodiscard]] Outcome succeed(const std::string& commands) const {
    const Outcome outcome = run(commands);
    EXPECT_EQ(outcome.status, 0) << commands << "\n" << outcome.err;
    return outcome;
  }

  [[nodiscard]] Lines records(const std::string& name) const { return read_records(folder / name); }

  [[nodiscard]] Lines outputs() const { return split(ok("LC_ALL=C ls -A out"), '\n'); }

  void expect_refusal(const std::string& commands, Fault fault, const testing::Matcher<std::string>& message) const {
    const Outcome outcome = run(commands);
    EXPECT_EQ(outcome.status, static_cast<int>(fault)) << commands;
    EXPECT_THAT(outcome.err, message);
    EXPECT_THAT(outputs(), testing::IsEmpty());
  }

  TemporaryFolder folder;
};

}  // namespace plait::test
