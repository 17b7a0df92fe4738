#pragma once
// Structured lines of a VCF header: ##KEY=<ID=name,Field="value">.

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

/// Percent-encodes everything except letters, digits and `plain`, so that the text is safe in a header line.
std::string percent_encoded(std::string_view text, std::string_view plain = "_-.");
/// Returns nothing if an escape is malformed.
std::optional<std::string> percent_decoded(std::string_view text);

}  // namespace plait::vcf
