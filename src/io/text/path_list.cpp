#include "src/io/text/path_list.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "plait/error.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/hts/handles.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/line_reader.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::text {
namespace {

bool is_list_title(std::string_view cell) {
  constexpr std::array<std::string_view, 7> kTitles = {"BAM", "CRAM", "FILE", "FILENAME", "INPUT", "PATH", "READ"};
  std::string word = upper_case(cell);
  if (word.ends_with('S')) word.pop_back();
  return std::ranges::count(kTitles, word) > 0;
}

}  // namespace

std::string listed_path(std::string_view line) {
  constexpr std::string_view kMargin = ",; \t";
  line.remove_prefix(std::min(line.size(), line.find_first_not_of(kMargin)));
  line = trimmed(line.substr(0, line.find_last_not_of(kMargin) + 1));
  if (line.size() > 1 && line.starts_with('\'') && line.ends_with('\'')) line = line.substr(1, line.size() - 2);
  return split_cells(line, '\n').front();
}

bool is_path_list(const std::string& path) {
  const std::string name = name_without_added_endings(path);
  return name.ends_with(".LIST") || name.ends_with(".ARGS");
}

std::vector<std::string> read_path_list(const std::string& path) {
  files::require_usable(std::array{path}, {});
  std::vector<std::string> paths;
  LineReader lines(path);
  while (const std::optional<std::string_view> line = lines.next()) {
    std::string listed = listed_path(*line);
    if (listed.empty() || listed.starts_with('#') || listed == "sep=") continue;
    if (paths.empty() && is_list_title(listed) && !std::filesystem::is_regular_file(listed)) continue;
    if (!files::is_url(listed) && !files::exists(listed.substr(0, listed.find(HTS_IDX_DELIM)))) {
      throw Error(Fault::kInput, lines.place(), "there is no file '" + listed + "'",
                  "Write one path a line, whole or from the working folder, and start a note with #");
    }
    paths.push_back(std::move(listed));
  }
  if (paths.empty()) throw Error(Fault::kInput, path, "this list names no file", "Write one path a line");
  return paths;
}

}  // namespace plait::text
