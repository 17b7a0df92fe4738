#pragma once
// A text file that stands for the files that it names, as in `-I bams.list`.

#include <string>
#include <vector>

namespace plait::text {

/// Whether the name ends in `.list` or `.args`, as in GATK, perhaps followed by an extension such as `.txt` or `.gz`.
bool is_path_list(const std::string& path);

/// One path or URL a line. A relative path starts at the working folder. Throws if a file is missing, or none is named.
std::vector<std::string> read_path_list(const std::string& path);

}  // namespace plait::text
