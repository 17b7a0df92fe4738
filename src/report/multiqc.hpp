#pragma once
// Tables for MultiQC, which takes any file named *_mqc.json as custom content.

#include <nlohmann/json.hpp>
#include <optional>
#include <span>
#include <string>

namespace plait::report {

using Json = nlohmann::ordered_json;

template <class Value>
Json or_null(const std::optional<Value>& value) {
  return value ? Json(*value) : Json();
}

/// Indented, with a last line end. Bytes that are not UTF-8 become U+FFFD.
std::string json_text(const Json& json);

struct MultiQcColumn {
  const char* key;  ///< MultiQC makes it a CSS class too, so it must not be one of Bootstrap's, such as `warning`
  const char* title;
  const char* description;
  const char* format;  ///< Python's
};

struct MultiQcTable {
  std::string id;  ///< MultiQC joins the rows of all files with one ID
  std::string title;
  std::string description;
  const char* row_title;
  std::span<const MultiQcColumn> columns;
};

/// MultiQC puts a row's name into its page as markup, after it has cut the name like a file's at any of `cut_at`.
std::string multiqc_row_name(std::string_view text, std::string_view cut_at);

/// `rows` has an object for each row's name. Values that are null, or of no column, are left out.
std::string multiqc_file(const MultiQcTable& table, Json rows);

}  // namespace plait::report
