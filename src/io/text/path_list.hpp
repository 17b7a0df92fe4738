#pragma once
// A text file that stands for the files that it names, as in `-I bams.list`.

#include <string>
#include <vector>

namespace plait::text {

/// By its name: `.list` or `.args`, as for GATK, perhaps with an ending that an editor or a compressor added.
bool is_path_list(const std::string& path);

/// One path or URL a line. A relative path starts at the working folder. Throws if a file is missing, or none is named.
std::vector<std::string> read_path_list(const std::string& path);

}  // namespace plait::text
