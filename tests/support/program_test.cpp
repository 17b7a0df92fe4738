#include "tests/support/program.hpp"

#include <gtest/gtest.h>

#include "plait/error.hpp"

namespace plait::test {
namespace {

TEST(Shell, FailsWhenAnyPartOfAPipelineFails) {
  EXPECT_EQ(shell("plait --version | cat | wc -l").status, 0);
  EXPECT_EQ(shell("plait call --no-such-option | cat").status, static_cast<int>(Fault::kUsage));
  EXPECT_EQ(shell("true | (exit 7) | cat").status, 7);
}

TEST(Shell, GivesTheStatusOfAReaderThatRefusesItsInput) { EXPECT_EQ(shell("yes | (exit 3)").status, 3); }

TEST(Shell, StopsAtTheFirstCommandThatFails) {
  for (const char* failing : {"(exit 7)", "text=$( (exit 7); echo inside)"}) {
    const Outcome outcome = shell(std::string("echo before; ") + failing + "; echo after");
    EXPECT_EQ(outcome.status, 7) << failing;
    EXPECT_EQ(outcome.out, "before\n") << failing;
  }
}

}  // namespace
}  // namespace plait::test
