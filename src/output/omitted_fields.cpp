#include "src/output/omitted_fields.hpp"

#include <algorithm>

#include "src/io/text/fields.hpp"

namespace plait {
namespace {

/// The `values` whose keys are not among `fields`. In INFO a value starts with its own key.
std::string values_left(std::span<const std::string> fields, const std::string& prefix, std::string_view keys,
                        std::string_view values, char separator) {
  std::string left;
  while (!keys.empty()) {
    const std::string key = prefix + std::string(nth_field(take_field(keys, separator), '=', 0));
    const std::string_view value = take_field(values, separator);
    if (std::ranges::count(fields, key) == 0) left.append(left.empty() ? 0 : 1, separator).append(value);
  }
  return left.empty() ? "." : left;
}

}  // namespace

void omit_fields(std::span<const std::string> fields, std::string& text) {
  constexpr int kColumnsBeforeInfo = 7;
  if (fields.empty()) return;
  std::string_view columns = std::string_view(text).substr(text.rfind('\n') + 1);
  for (int column = 0; column < kColumnsBeforeInfo; ++column) take_field(columns, '\t');
  const std::size_t start = text.size() - columns.size();
  const std::string_view info = take_field(columns, '\t');
  std::string left = values_left(fields, "", info, info, ';');
  for (const std::string_view format = nth_field(columns, '\t', 0); !columns.empty();)
    left.append("\t").append(values_left(fields, "FORMAT/", format, take_field(columns, '\t'), ':'));
  text.resize(start);
  text += left;
}

}  // namespace plait
