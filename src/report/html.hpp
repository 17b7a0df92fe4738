#pragma once
// Parts of self-contained pages. Parameters named `text` are escaped; those named `markup` are not.

#include <string>
#include <string_view>
#include <vector>

namespace plait::report {

std::string escaped(std::string_view text);

/// A whole page, which is allowed to load nothing.
std::string page(std::string_view title_text, std::string_view body_markup, std::string_view more_style = "");

std::string element(std::string_view name, std::string_view text);

class Table {
 public:
  struct Cell {
    std::string markup;
    std::string sort_key;  ///< a number; without it a cell sorts by what it shows
  };

  static Cell text(std::string_view text) { return {escaped(text), ""}; }

  /// The first `left_columns` are aligned left. A click on a title sorts the rows.
  Table(const std::vector<std::string>& title_texts, int left_columns);

  void add_row(const std::vector<Cell>& cells);
  [[nodiscard]] std::string markup() const { return markup_ + "</tbody></table></div>\n"; }

 private:
  std::string markup_;
  int left_columns_;
};

}  // namespace plait::report
