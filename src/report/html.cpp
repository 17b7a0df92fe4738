#include "src/report/html.hpp"

#include <spdlog/fmt/fmt.h>

namespace plait::report {
namespace {

constexpr const char* kStyle = R"(
body { font: 15px/1.45 system-ui, sans-serif; color: #1d2430; background: #fff; max-width: 1100px; margin: 2em auto; padding: 0 1em }
h1 { font-size: 1.5em; overflow-wrap: anywhere } h2 { font-size: 1.15em; margin-top: 2em } h3 { font-size: 1em; margin-bottom: 0 }
p, li { overflow-wrap: anywhere } small, .quiet { color: #5c6675 }
.warning { background: #fff3d6; border-left: 4px solid #e69f00; padding: .5em 1em }
.scroll { overflow: auto; max-height: 36em } .row { display: flex; flex-wrap: wrap; gap: 0 2em }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: .25em .8em; text-align: right; white-space: nowrap; border-bottom: 1px solid #e3e6ea }
th { position: sticky; top: 0; background: #f3f5f7; cursor: pointer } .left { text-align: left }
th[aria-sort=ascending]::after { content: " \25b4" } th[aria-sort=descending]::after { content: " \25be" }
svg { font: 12px system-ui, sans-serif; max-width: 100%; height: auto }
@media print { .scroll { overflow: visible; max-height: none } table { font-size: 8pt } th, td { padding: .2em .4em; white-space: normal } th { position: static } }
)";

constexpr const char* kSortScript = R"(
for (const title of document.querySelectorAll('th')) {
  title.tabIndex = 0;
  title.onkeydown = event => event.key === 'Enter' && title.click();
  title.onclick = () => {
    const body = title.closest('table').tBodies[0];
    const sign = title.ariaSort === 'ascending' ? -1 : 1;
    for (const other of title.parentNode.children) other.ariaSort = null;
    title.ariaSort = sign > 0 ? 'ascending' : 'descending';
    const order = new Intl.Collator('en', {numeric: true});
    const compare = (a, b) => a.dataset.key && b.dataset.key ? a.dataset.key - b.dataset.key
                                                             : order.compare(a.textContent, b.textContent);
    body.append(...[...body.rows].sort((a, b) => sign * compare(a.cells[title.cellIndex], b.cells[title.cellIndex])));
  };
}
)";

}  // namespace

std::string escaped(std::string_view text) {
  std::string markup;
  for (const char c : text) {
    if (std::string_view("&<>\"'").find(c) != std::string_view::npos) {
      markup += "&#" + std::to_string(c) + ";";
    } else {
      markup += c >= 0 && c < ' ' ? ' ' : c;
    }
  }
  return markup;
}

std::string element(std::string_view name, std::string_view text) {
  return fmt::format("<{}>{}</{}>\n", name, escaped(text), name.substr(0, name.find(' ')));
}

std::string svg_label(double x, double y, std::string_view attributes, std::string_view text) {
  return element(fmt::format(R"(text x="{:.1f}" y="{:.1f}" {})", x, y, attributes), text);
}

std::string page(std::string_view title_text, std::string_view body_markup, std::string_view more_style) {
  std::string markup = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
)";
  markup.append(element("title", title_text)).append("<style>").append(kStyle).append(more_style);
  markup.append("</style></head><body>\n").append(element("h1", title_text)).append(body_markup);
  return markup.append("<script>").append(kSortScript).append("</script></body></html>\n");
}

Table::Table(const std::vector<std::string>& title_texts, int left_columns)
    : markup_("<div class=\"scroll\"><table><thead><tr>"), left_columns_(left_columns) {
  for (const std::string& title : title_texts)
    markup_ += element(left_columns-- > 0 ? "th class=\"left\"" : "th", title);
  markup_ += "</tr></thead><tbody>\n";
}

void Table::add_cells(const std::vector<Cell>& cells) {
  markup_ += "<tr>";
  for (int column = 0; const Cell& cell : cells) {
    markup_ += column++ < left_columns_ ? "<td class=\"left\"" : "<td";
    if (!cell.sort_key.empty()) markup_ += " data-key=\"" + cell.sort_key + "\"";
    markup_ += ">" + cell.markup + "</td>";
  }
  markup_ += "</tr>\n";
}

Table::Cell decimal_cell(std::optional<double> value, int decimals) {
  if (!value) return {"-", "-1e9"};
  return {fmt::format("{:.{}f}", *value, decimals), fmt::format("{:.6g}", *value)};
}

Table::Cell percent_cell(std::optional<double> share) {
  return share ? decimal_cell(100 * *share, 2) : decimal_cell({}, 0);
}

}  // namespace plait::report
