#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>

namespace plait::files {

/// The MD5 of a file, as md5sum prints it. Pipes and URLs have none, as they may not give the same bytes twice.
std::optional<std::string> md5_of_file(const std::string& path);

std::array<unsigned char, 16> md5_of(std::string_view text);

/// The version that is loaded at run time.
std::string htslib_version();
bool htslib_is_at_least(int major, int minor);

}  // namespace plait::files
