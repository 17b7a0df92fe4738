#pragma once
// Builds tables of options, and parses their values. Each parser throws std::invalid_argument, saying what is allowed.

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <stdexcept>

#include "src/io/files/path_checks.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/table_cells.hpp"
#include "src/options/call_settings.hpp"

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

/// Each new row takes the current `group`, `scope` and `always_stored`.
template <class Values>
struct OptionTable {
  using Set = decltype(Option<Values>::set);
  using Get = decltype(Option<Values>::get);

  std::vector<Option<Values>> rows;
  const char* group = "Options";
  OptionScope scope = OptionScope::kCaller;
  bool always_stored = true;
  bool shows_defaults = false;  ///< whether a number's help ends with its default

  void add(const char* name, OptionKind kind, const char* type_name, std::string help, Set set, Get get = {}) {
    rows.push_back(
        {name, kind, scope, group, type_name, std::move(help), std::move(set), std::move(get), always_stored});
  }

  void flag(const char* name, bool Values::* member, const char* help) {
    add(
        name, OptionKind::kFlag, "", help, [=](Values& v, std::string_view text) { v.*member = flag_of(text); },
        [=](const Values& v) { return std::string(v.*member ? "true" : "false"); });
  }

  template <class Number>
  void number(const char* name, std::type_identity_t<Number Values::*> member, Number low, Number high,
              const char* help) {
    add(
        name, OptionKind::kValue, std::is_integral_v<Number> ? "INT" : "FLOAT",
        shows_defaults ? fmt::format("{}; default: {}", help, Values().*member) : help,
        [=](Values& v, std::string_view text) { v.*member = number_of(text, low, high); },
        [=](const Values& v) { return fmt::to_string(v.*member); });
  }

  /// `get` gives an absolute path, so that a header can be used from another folder.
  void path(const char* name, std::string Values::* member, const char* type_name, const char* help) {
    const auto get = [=](const Values& v) {
      const std::string& file = v.*member;
      return file.empty() || files::is_url(file) ? file : std::filesystem::absolute(file).string();
    };
    add(name, OptionKind::kValue, type_name, help, [=](Values& v, std::string_view text) { v.*member = text; }, get);
  }

  void list(const char* name, auto member, const char* type_name, const char* help, Set set) {
    add(name, OptionKind::kList, type_name, help, std::move(set),
        [=](const Values& v) { return fmt::format("{}", fmt::join(v.*member, ",")); });
  }
};

}  // namespace plait::options
