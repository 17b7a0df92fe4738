#pragma once

#include <optional>
#include <string>

namespace plait::files {

/// The MD5 of a file's bytes, as md5sum prints it. Nothing for a pipe or a URL, which may not give the same bytes
/// twice.
std::optional<std::string> md5_of_file(const std::string& path);

/// Of the library that the program runs with.
std::string htslib_version();

}  // namespace plait::files
