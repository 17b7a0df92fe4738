#include "src/io/files/scratch_folder.hpp"

#include <cstdlib>
#include <filesystem>

#include "plait/error.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::files {

std::string ScratchFolder::file(const std::string& name) {
  if (leftovers_.empty()) {
    const char* chosen = secure_getenv("TMPDIR");
    path_ = std::filesystem::absolute(chosen == nullptr || *chosen == 0 ? "/tmp" : chosen) / "plait-XXXXXX";
    const DeferSignals atomic;
    if (mkdtemp(path_.data()) == nullptr) fail();
    leftovers_.emplace_front(path_);
  }
  leftovers_.emplace_front(path_ + "/" + name);
  return path_ + "/" + name;
}

void ScratchFolder::fail() const {
  const std::string cause = "temporary files cannot be written there: " + hts::last_error();
  throw Error(Fault::kResource, std::filesystem::path(path_).parent_path(), cause,
              "Set TMPDIR to a folder with room for a copy of the input");
}

}  // namespace plait::files
