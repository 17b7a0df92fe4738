#include "src/io/files/path_checks.hpp"

#include <sys/stat.h>
#include <unistd.h>

#include <filesystem>
#include <set>

#include "plait/error.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::files {
namespace {

/// Equal for two names of one file, whether or not it exists yet.
std::string identity_of(const std::string& path, const char* standard_stream) {
  const std::string real = path == "-" ? standard_stream : path;
  if (struct stat status{}; stat(real.c_str(), &status) == 0)
    return std::to_string(status.st_dev) + ":" + std::to_string(status.st_ino);
  std::error_code failed;
  const std::string whole = std::filesystem::weakly_canonical(std::filesystem::absolute(real, failed), failed);
  return failed ? real : whole;
}

}  // namespace

void require_no_overwrite(std::span<const std::string> inputs, std::span<const std::string> outputs) {
  std::set<std::string> taken;
  for (const std::string& input : inputs) {
    // A terminal or a socket may be both standard input and standard output.
    if (input.empty() || is_pipe(input)) continue;
    taken.insert(identity_of(input, "/dev/stdin"));
    for (const std::string& index : index_names(input, {".bai", ".crai", ".csi", ".fai", ".gzi", ".tbi"})) {
      if (exists(index)) taken.insert(identity_of(index, ""));
    }
  }
  for (const std::string& output : outputs) {
    if (!output.empty() && output != "/dev/null" && output != "/dev/stderr" &&
        !taken.insert(identity_of(output, "/dev/stdout")).second)
      throw Error(Fault::kUsage, output, "this run already reads or writes that file", "Choose another name");
  }
}

void require_usable(std::span<const std::string> inputs, std::span<const std::string> outputs) {
  std::set<std::string> pipes;
  for (const std::string& input : inputs) {
    if (input.empty() || is_url(input)) continue;
    const std::string file = input.substr(0, input.find(HTS_IDX_DELIM));
    if (std::error_code ignored; std::filesystem::is_directory(file, ignored))
      throw Error(Fault::kInput, file, "this is a folder", "Name a file in it");
    if (file != "-" && access(file.c_str(), R_OK) != 0) hts::fail_to_read(file, "Check the path and its permissions");
    if (is_pipe(file) && file != "/dev/null" && !pipes.insert(identity_of(file, "/dev/stdin")).second)
      throw Error(Fault::kUsage, file, "one pipe is given for two inputs", "Save one of them to a file");
  }
  for (const std::string& output : outputs) {
    if (!output.empty()) const PendingFile trial(output);
  }
}

bool is_pipe(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::is_other(path, ignored);
}

bool is_stream(const std::string& path) {
  return is_pipe(path) || path.starts_with("/dev/std") || path.starts_with("/dev/fd/") ||
         path.starts_with("/proc/self/fd/");
}

bool is_url(const std::string& path) { return path.find("://") != std::string::npos || hisremote(path.c_str()) != 0; }

bool exists(const std::string& path) { return access(path.c_str(), F_OK) == 0; }

std::vector<std::string> index_names(const std::string& path, const std::vector<const char*>& endings) {
  std::vector<std::string> names;
  for (const char* ending : endings)
    names.insert(names.end(), {path + ending, std::filesystem::path(path).replace_extension(ending).string()});
  return names;
}

}  // namespace plait::files
