#pragma once
// The cells of small tables, as editors and spreadsheets save them.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::text {

/// Strips spaces, no-break spaces and tabs from both ends.
std::string_view trimmed(std::string_view text);

/// The cells between `separator`, trimmed and without their quotes. Empty ones are kept.
std::vector<std::string> split_cells(std::string_view line, char separator);

/// Splits a row at tabs if it has any, or else at whichever of comma, semicolon or spaces comes first. Empty cells keep
/// their columns. Trailing ones are dropped, and so are leading ones unless a number would then become the row's name.
std::vector<std::string> split_row(std::string_view line);

/// A file's name in capitals, without the endings that compressors, editors and spreadsheets add.
std::string name_without_added_endings(std::string_view path);

/// Accepts `1000`, `1,000`, `1 000`, `1'000` and `1000.0`. Rejects `1.000` (ambiguous) and `1.2E+08` (maybe rounded).
std::optional<i64> whole_number(std::string_view text);

/// A cell to write. It is quoted if need be, and text that a spreadsheet would run as a formula gets the prefix `'`.
std::string spreadsheet_cell(std::string text, char separator);

}  // namespace plait::text
