#pragma once
// The cells of small tables, as editors and spreadsheets save them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::text {

/// Without spaces, no-break spaces and tabs at either end.
std::string_view trimmed(std::string_view text);

/// The cells between `separator`, trimmed and without their quotes. Empty ones are kept.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// The cells of a row. Tabs separate them if there are any, and else the first comma, semicolon or run of spaces.
/// An empty cell keeps its column. Only the margins go: empty cells at the end, and at the start unless a number
/// follows, which would then be taken for the row's name.
std::vector<std::string> split_row(std::string_view line);

/// A file's name in capitals, without the endings that compressors, editors and spreadsheets add.
std::string name_without_added_endings(std::string_view path);

/// Takes `1000`, `1,000`, `1 000`, `1'000` and `1000.0`. Nothing for `1.000` and `1.2E+08`, which may be other numbers.
std::optional<i64> whole_number(std::string_view text);

}  // namespace plait::text
