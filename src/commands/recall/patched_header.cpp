#include "src/commands/recall/patched_header.hpp"

#include <spdlog/spdlog.h>

#include <map>

#include "plait/version.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header.hpp"
#include "src/io/vcf/header_fields.hpp"

namespace plait::recall {
namespace {

constexpr std::string_view kKey = "plaitRecall";

std::string name_of(std::string_view line) {
  const std::optional<vcf::HeaderFields> fields = vcf::HeaderFields::of(line);
  return fields ? fmt::format("{}/{}", fields->key, fields->find("ID").value_or("")) : std::string(line);
}

/// Makes the old definition of a field allow the needed one's values too.
void widen(std::string& old, std::string_view needed) {
  for (const std::string_view field : {"Number", "Type"}) {
    const auto old_value = vcf::HeaderFields::of(old).value_or(vcf::HeaderFields()).find(field);
    const auto new_value = vcf::HeaderFields::of(needed).value_or(vcf::HeaderFields()).find(field);
    if (!old_value || !new_value || old_value == new_value) continue;
    const auto is_number = [](std::string_view type) { return type == "Integer" || type == "Float"; };
    const char* type = is_number(*old_value) && is_number(*new_value) ? "Float" : "String";
    const char* wider = field == "Type" ? type : ".";
    if (*old_value == wider) continue;
    spdlog::warn("the header's {} now has {}={} in place of {}, to hold plait's values too", name_of(old), field, wider,
                 *old_value);
    old.replace(old_value->data() - old.data(), old_value->size(), wider);
  }
}

std::string patch_line(int number, std::span<const std::string> regions, const std::string& command_line) {
  constexpr std::size_t kListed = 1000;
  std::vector<std::string> names;
  for (const std::string& region : regions.first(std::min(kListed, regions.size())))
    names.push_back(vcf::percent_encoded(region, "_-.:*"));
  return fmt::format("##{}=<ID={},Release=\"{}\",Count=\"{}\",Regions=\"{}\",Command=\"{}\">\n", kKey, number, kVersion,
                     regions.size(), fmt::join(names, " "), vcf::percent_encoded(command_line, "_-.:*/,=+ "));
}

}  // namespace

std::string patched_header(const vcf::VcfReader& old, std::string_view needed, std::span<const std::string> regions,
                           const std::string& command_line) {
  std::vector<std::string> lines = old.meta_lines();
  if (lines.empty() || !lines[0].starts_with("##fileformat")) lines.insert(lines.begin(), "##fileformat=VCFv4.2");
  std::map<std::string, std::size_t> by_name;
  for (std::size_t index = 0; index < lines.size(); ++index) by_name.emplace(name_of(lines[index]), index);
  while (!needed.empty()) {
    const std::string_view line = text::take_field(needed, '\n');
    if (const auto [known, added] = by_name.emplace(name_of(line), lines.size()); added) {
      lines.emplace_back(line);
    } else {
      widen(lines[known->second], line);
    }
  }
  int number = 1;
  while (by_name.contains(fmt::format("{}/{}", kKey, number))) ++number;
  return fmt::format("{}\n{}{}", fmt::join(lines, "\n"), patch_line(number, regions, command_line),
                     vcf::column_titles(old.samples()));
}

}  // namespace plait::recall
