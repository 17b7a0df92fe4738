#include "src/report/multiqc.hpp"

#include <spdlog/fmt/fmt.h>

#include "src/report/html.hpp"

namespace plait::report {

std::string json_text(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n"; }

std::string multiqc_row_name(std::string_view text, std::string_view cut_at) {
  std::string markup;
  for (const char c : escaped(text))
    markup += cut_at.find(c) == std::string_view::npos ? std::string(1, c) : fmt::format("&#{};", int{c});
  return markup;
}

std::string multiqc_file(const MultiQcTable& table, Json rows) {
  Json file = {{"id", table.id}, {"section_name", table.title}, {"description", table.description}};
  file["plot_type"] = "table";
  file["pconfig"] = {{"id", table.id + "_table"}, {"col1_header", table.row_title}, {"sortRows", false}};
  for (const auto& [key, title, meaning, format] : table.columns)
    file["headers"][key] = {{"title", title}, {"description", meaning}, {"format", format}};
  for (Json& row : rows) {
    Json shown = Json::object();
    for (const MultiQcColumn& column : table.columns) {
      if (!row[column.key].is_null()) shown[column.key] = row[column.key];
    }
    row = std::move(shown);
  }
  file["data"] = std::move(rows);
  return json_text(file);
}

}  // namespace plait::report
