#include "src/io/text/table_cells.hpp"

#include <algorithm>
#include <array>
#include <iomanip>
#include <sstream>

#include "src/io/text/fields.hpp"

namespace plait::text {
namespace {

constexpr std::array<std::string_view, 4> kSpaces = {" ", "\t", "\u00a0", "\u202f"};

/// Removes a quoted cell from the start of `line`.
std::string take_quoted(std::string_view& line) {
  std::string cell;
  for (bool first = true; line.starts_with('"'); first = false) {
    const std::size_t close = std::min(line.size(), line.find('"', 1));
    cell.append(first ? "" : "\"").append(line.substr(1, close - 1));
    line.remove_prefix(std::min(line.size(), close + 1));
  }
  return cell;
}

/// Removes a leading thousands separator, if exactly three digits follow it.
bool take_group_mark(std::string_view& text) {
  for (const std::string_view mark : {",", " ", "'", "\u00a0", "\u202f", "\u2019"}) {
    if (!text.starts_with(mark)) continue;
    const std::string_view rest = text.substr(mark.size());
    if (std::min(rest.size(), rest.find_first_not_of("0123456789")) != 3) return false;
    text = rest;
    return true;
  }
  return false;
}

}  // namespace

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : kSpaces) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::vector<std::string> split_cells(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (bool more = true; more;) {
    if (separator != ' ') line.remove_prefix(std::min(line.size(), line.find_first_not_of(' ')));
    std::string cell = take_quoted(line);
    const std::size_t end = line.find(separator);
    cells.emplace_back(trimmed(cell.append(line.substr(0, end))));
    more = end != std::string_view::npos;
    line.remove_prefix(more ? end + 1 : 0);
  }
  return cells;
}

std::vector<std::string> split_row(std::string_view line) {
  char separator = '\t';
  if (trimmed(line).find('\t') == std::string_view::npos) {
    line = trimmed(line);
    std::string_view rest = line;
    take_quoted(rest);
    rest = trimmed(rest.substr(std::min(rest.size(), rest.find_first_of(",; "))));
    separator = rest.starts_with(',') || rest.starts_with(';') ? rest[0] : ' ';
  }
  std::vector<std::string> cells = split_cells(line, separator);
  if (separator == ' ') std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  const auto first = std::ranges::find_if_not(cells, [](const std::string& cell) { return cell.empty(); });
  if (first != cells.end() && !whole_number(*first)) cells.erase(cells.begin(), first);
  return cells;
}

std::string name_without_added_endings(std::string_view path) {
  std::string name = upper_case(path);
  for (const std::string_view added : {".GZ", ".BGZ", ".TXT", ".TSV", ".CSV"}) {
    if (name.ends_with(added)) name.resize(name.size() - added.size());
  }
  return name;
}

std::optional<i64> whole_number(std::string_view text) {
  constexpr std::size_t kMaxDigits = 15;
  if (text.starts_with('+')) text.remove_prefix(1);
  std::string digits;
  for (bool more = true; more; more = take_group_mark(text)) {
    const std::size_t count = std::min(text.size(), text.find_first_not_of("0123456789"));
    if (count == 0) return {};
    digits += text.substr(0, count);
    text.remove_prefix(count);
  }
  const bool zero_fraction = (text.starts_with('.') || text.starts_with(',')) && text != ".000" && text.size() > 1 &&
                             text.find_first_not_of('0', 1) == std::string_view::npos;
  if ((!text.empty() && !zero_fraction) || digits.size() > kMaxDigits) return {};
  return std::stoll(digits);
}

std::string spreadsheet_cell(std::string text, char separator) {
  if (text.find_first_of("=+-@\t") == 0) text.insert(0, "'");
  if (text.find_first_of(std::string("\"\r\n") + separator) == std::string::npos) return text;
  return (std::ostringstream() << std::quoted(text, '"', '"')).str();
}

}  // namespace plait::text
