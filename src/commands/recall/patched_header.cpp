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
    const std::optional<std::string_view> own = vcf::HeaderFields::of(old).value_or(vcf::HeaderFields()).find(field);
    const std::optional<std::string_view> other =
        vcf::HeaderFields::of(needed).value_or(vcf::HeaderFields()).find(field);
    if (!own || !other || own == other) continue;
    const auto is_number = [](std::string_view type) { return type == "Integer" || type == "Float"; };
    const char* type = is_number(*own) && is_number(*other) ? "Float" : "String";
    const char* wider = field == "Type" ? type : ".";
    if (*own == wider) continue;
    spdlog::warn("the header's {} now has {}={} in place of {}, to hold plait's values too", name_of(old), field, wider,
                 *own);
    old.replace(own->data() - old.data(), own->size(), wider);
  }
}

std::string patch_line(const Patch& patch, int number) {
  constexpr std::size_t kListed = 1000;
  std::vector<std::string> names;
  for (const Interval& region : patch.regions.first(std::min(kListed, patch.regions.size())))
    names.push_back(vcf::percent_encoded(region_name(patch.contigs[region.contig], region.range), "_-.:*"));
  return fmt::format("##{}=<ID={},Release=\"{}\",Count=\"{}\",Regions=\"{}\",Command=\"{}\">\n", kKey, number, kVersion,
                     patch.regions.size(), fmt::join(names, " "),
                     vcf::percent_encoded(patch.command_line, "_-.:*/,=+ "));
}

}  // namespace

std::string patched_header(const vcf::VcfReader& old, const Patch& patch) {
  std::vector<std::string> lines = old.meta_lines();
  if (lines.empty() || !lines[0].starts_with("##fileformat")) lines.insert(lines.begin(), "##fileformat=VCFv4.2");
  std::map<std::string, std::size_t> by_name;
  for (std::size_t index = 0; index < lines.size(); ++index) by_name.emplace(name_of(lines[index]), index);
  for (std::string_view needed = patch.needed_lines; !needed.empty();) {
    const std::string_view line = text::take_field(needed, '\n');
    if (const auto [known, added] = by_name.emplace(name_of(line), lines.size()); added) {
      lines.emplace_back(line);
    } else {
      widen(lines[known->second], line);
    }
  }
  int number = 1;
  while (by_name.contains(fmt::format("{}/{}", kKey, number))) ++number;
  return fmt::format("{}\n{}{}", fmt::join(lines, "\n"), patch_line(patch, number), vcf::column_titles(old.samples()));
}

}  // namespace plait::recall
