#pragma once
// Small helpers for parsing text.

#include <algorithm>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace plait::text {

/// Returns nothing unless the whole text is one number.
template <class Number>
std::optional<Number> number_in(std::string_view text) {
  Number value{};
  const auto [stop, error] = std::from_chars(text.begin(), text.end(), value);
  if (error != std::errc() || stop != text.end()) return {};
  return value;
}

/// Returns the text before the first `separator`, and removes both from `text`.
inline std::string_view take_field(std::string_view& text, char separator) {
  // Most fields end within a few bytes, sooner than a call of memchr would return.
  constexpr std::size_t kShort = 12;
  std::size_t length = 0;
  while (length < std::min(kShort, text.size()) && text[length] != separator) ++length;
  if (length == kShort) length = std::min(text.size(), text.find(separator, kShort));
  const std::string_view field(text.begin(), text.begin() + length);
  text.remove_prefix(std::min(text.size(), field.size() + 1));
  return field;
}

/// The field at the 0-based `index`, or an empty one if there are too few.
inline std::string_view nth_field(std::string_view text, char separator, int index) {
  for (; index > 0; --index) take_field(text, separator);
  return index < 0 ? std::string_view() : take_field(text, separator);
}

/// The fields between runs of tabs and spaces.
inline std::vector<std::string_view> split_fields(std::string_view line) {
  constexpr std::string_view kBlank = " \t";
  std::vector<std::string_view> fields;
  for (std::size_t begin = line.find_first_not_of(kBlank); begin != std::string_view::npos;) {
    const std::size_t end = line.find_first_of(kBlank, begin);
    fields.push_back(line.substr(begin, end - begin));
    begin = line.find_first_not_of(kBlank, end);
  }
  return fields;
}

/// Converts only ASCII letters, whatever the locale.
inline std::string upper_case(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return result;
}

inline std::string shortened(std::string_view text, std::size_t length) {
  return std::string(text.substr(0, length)) + (text.size() > length ? "..." : "");
}

}  // namespace plait::text
