#include "src/io/vcf/header_fields.hpp"

#include <spdlog/fmt/fmt.h>

#include <charconv>

#include "src/io/text/fields.hpp"

namespace plait::vcf {

std::optional<HeaderFields> HeaderFields::of(std::string_view line) {
  if (!line.starts_with("##")) return {};
  line.remove_prefix(2);
  HeaderFields result{text::take_field(line, '='), {}};
  if (!line.starts_with('<')) return {};
  line = line.substr(1, line.find_last_not_of(" \t"));
  if (line.ends_with('>')) line.remove_suffix(1);
  while (!line.empty()) {
    const std::string_view name = text::take_field(line, '=');
    if (!line.starts_with('"')) {
      result.fields.emplace_back(name, text::take_field(line, ','));
      continue;
    }
    std::size_t end = 1;
    while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
    result.fields.emplace_back(name, line.substr(1, end - 1));
    line.remove_prefix(std::min(end, line.size()));
    text::take_field(line, ',');
  }
  return result;
}

std::optional<std::string_view> HeaderFields::find(std::string_view name) const {
  for (const auto& [field, value] : fields) {
    if (field == name) return value;
  }
  return {};
}

std::string percent_encoded(std::string_view text, std::string_view plain) {
  std::string result;
  for (const char c : text) {
    const auto code = static_cast<unsigned char>(c);
    const bool stays = code < 0x80 && (std::isalnum(code) != 0 || plain.find(c) != std::string_view::npos);
    result += stays ? std::string(1, c) : fmt::format("%{:02X}", code);
  }
  return result;
}

std::optional<std::string> percent_decoded(std::string_view text) {
  std::string result;
  while (!text.empty()) {
    auto code = static_cast<unsigned char>(text[0]);
    const std::size_t size = code == '%' ? 3 : 1;
    if (text.size() < size ||
        (size > 1 && std::from_chars(text.begin() + 1, text.begin() + size, code, 16).ptr != text.begin() + size))
      return {};
    result += static_cast<char>(code);
    text.remove_prefix(size);
  }
  return result;
}

}  // namespace plait::vcf
