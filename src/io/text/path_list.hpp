#pragma once
// A text file that stands for the files that it names, as in `-I bams.list`.

#include <string>
#include <string_view>
#include <vector>

namespace plait::text {

/// Whether the name ends in `.list` or `.args`, as in GATK, perhaps followed by an extension such as `.txt` or `.gz`.
bool is_path_list(const std::string& path);

/// Strips quotes and a spreadsheet's empty columns. Inner spaces and commas belong to the path.
std::string listed_path(std::string_view line);

/// One path or URL a line. A relative path starts at the working folder. Throws if a file is missing, or none is named.
std::vector<std::string> read_path_list(const std::string& path);

}  // namespace plait::text
