#pragma once
// Building blocks of self-contained HTML pages. Parameters named `text` are escaped; those named `markup` are not.

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plait::report {

std::string escaped(std::string_view text);

/// A whole page. Its content security policy forbids loading any other resource.
std::string page(std::string_view title_text, std::string_view body_markup, std::string_view more_style = "");

/// For pages that open with paragraphs of the classes `verdict met` and `verdict unmet`.
inline constexpr const char* kVerdictStyle = R"(
.verdict { margin: .4em 0; padding: .5em 1em; border-left: 4px solid }
.met { background: #e0f4ed; border-color: #009e73 } .unmet { background: #fbe7d9; border-color: #d55e00 }
.open { background: #f3f5f7; border-color: #8a93a0 } circle { fill-opacity: .6 } td b { color: #a84a00 }
)";

/// `name` may be followed by attributes.
std::string element(std::string_view name, std::string_view text);

/// A paragraph in grey.
inline std::string note(std::string_view text) { return element("p class=\"quiet\"", text); }

std::string svg_label(double x, double y, std::string_view attributes, std::string_view text);

class Table {
 public:
  struct Cell {
    std::string markup;
    std::string sort_key;  ///< a number; without it a cell sorts by what it shows
  };

  /// The first `left_columns` are aligned left. A click on a title sorts the rows.
  Table(const std::vector<std::string>& title_texts, int left_columns);

  /// Each value is a text, a count or a Cell.
  template <class... Values>
  void add_row(const Values&... values) {
    add_cells({cell_of(values)...});
  }
  [[nodiscard]] std::string markup() const { return markup_ + "</tbody></table></div>\n"; }

 private:
  static Cell cell_of(std::string_view text) { return {escaped(text), ""}; }
  static Cell cell_of(std::uint64_t count) { return {std::to_string(count), std::to_string(count)}; }
  static Cell cell_of(Cell cell) { return cell; }
  void add_cells(const std::vector<Cell>& cells);
  std::string markup_;
  int left_columns_;
};

/// A missing value shows as a dash, and sorts first.
Table::Cell decimal_cell(std::optional<double> value, int decimals);
Table::Cell percent_cell(std::optional<double> share);

}  // namespace plait::report
