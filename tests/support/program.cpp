#include "tests/support/program.hpp"

#include <sys/wait.h>

#include <cstdlib>

#include "tests/support/environment.hpp"

namespace plait::test {

Outcome shell(const std::string& command) {
  const TemporaryFolder folder;
  const std::string programs = fs::read_symlink("/proc/self/exe").parent_path();
  const std::string script = folder.write("script", "PATH='" + programs + "':$PATH\n" + command + "\n");
  const std::string line =
      "bash -e -o pipefail -O inherit_errexit " + script + " >" + folder / "out" + " 2>" + folder / "err";
  const int status = std::system(line.c_str());  // NOLINT(concurrency-mt-unsafe,bugprone-command-processor)
  return {WEXITSTATUS(status), read_file(folder / "out"), read_file(folder / "err")};
}

}  // namespace plait::test
