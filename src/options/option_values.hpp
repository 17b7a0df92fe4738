#pragma once
// The values of options, from text. Each throws std::invalid_argument, which says what is allowed.

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string_view>

#include "src/io/text/fields.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::options {

template <class Number>
Number number_of(std::string_view text, Number low, Number high) {
  if (const std::optional<Number> value = text::number_in<Number>(text); value && *value >= low && *value <= high)
    return *value;
  // A script may pass on a spreadsheet's `4.0`.
  if (const std::optional<i64> value = text::whole_number(text);
      std::is_integral_v<Number> && value && *value >= low && *value <= high)
    return static_cast<Number>(*value);
  throw std::invalid_argument(
      fmt::format("'{}' is not a {}number from {} to {}", text, std::is_integral_v<Number> ? "whole " : "", low, high));
}

inline int index_of(std::string_view text, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, text);
  if (found != names.end()) return static_cast<int>(found - names.begin());
  throw std::invalid_argument(fmt::format("'{}' is none of {}", text, fmt::join(names, ", ")));
}

inline bool flag_of(std::string_view text) {
  return index_of(text, std::array<std::string_view, 2>{"false", "true"}) == 1;
}

}  // namespace plait::options
