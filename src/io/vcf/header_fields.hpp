#pragma once
// Lines of a VCF header that have fields: ##KEY=<ID=name,Field="value">.

#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace plait::vcf {

struct HeaderFields {
  std::string_view key;
  std::vector<std::pair<std::string_view, std::string_view>> fields;  ///< views into the line, without quotes

  /// Nothing for a line of another form.
  static std::optional<HeaderFields> of(std::string_view line);

  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;
};

/// Keeps text clear of all that means something in a header line. Letters, digits and `plain` stay.
std::string percent_encoded(std::string_view text, std::string_view plain = "_-.");
/// Nothing if a code is damaged.
std::optional<std::string> percent_decoded(std::string_view text);

}  // namespace plait::vcf
