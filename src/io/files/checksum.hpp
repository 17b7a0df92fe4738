#pragma once

#include <optional>
#include <string>

namespace plait::files {

/// The MD5 of a file, as md5sum prints it. Pipes and URLs have none, as they may not give the same bytes twice.
std::optional<std::string> md5_of_file(const std::string& path);

/// The version that is loaded at run time.
std::string htslib_version();

}  // namespace plait::files
