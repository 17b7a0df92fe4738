#pragma once

#include <string>

namespace plait::test {

struct Outcome {
  int status = 0;
  std::string out;
  std::string err;
};

/// Runs a shell command in which `plait` is the program beside the test binary. It stops at the first command that
/// fails, and a pipeline has the status of its last part that fails. No status of `<(...)` is seen.
Outcome shell(const std::string& command);

}  // namespace plait::test
