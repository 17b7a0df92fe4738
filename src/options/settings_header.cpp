#include "src/options/settings_header.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <map>
#include <stdexcept>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header_fields.hpp"

namespace plait::options {
namespace {

constexpr std::string_view kKey = "plaitSettings";
constexpr std::string_view kFormatVersion = "1";

using Texts = std::map<std::string, std::string>;

std::string with_replaced(std::string_view text, char from, char to) {
  std::string result(text);
  std::ranges::replace(result, from, to);
  return result;
}

Texts stored_texts(const std::string& path, const vcf::HeaderFields& line) {
  if (line.find("Version") != kFormatVersion) {
    throw Error(Fault::kInput, path, "its settings have a version that this plait does not know",
                "Use the release that wrote it");
  }
  Texts texts;
  for (const auto& [name, value] : line.fields) {
    const std::optional<std::string> text = vcf::percent_decoded(value);
    if (!text)
      throw Error(Fault::kInput, path, fmt::format("its setting {} is damaged", name),
                  "Give the file as plait wrote it");
    if (name != "ID" && name != "Version") texts[with_replaced(name, '_', '-')] = *text;
  }
  return texts;
}

void append_item(std::string_view item, std::string& list) { list.append(list.empty() ? "" : ",").append(item); }

void add_command_line(std::string_view line, Texts& texts) {
  const std::string spaced = with_replaced(line, '=', ' ');
  const std::vector<std::string_view> words = text::split_fields(spaced);
  for (std::size_t at = 1; at < words.size(); ++at) {
    if (words[at - 1] == "--ploidy" || words[at - 1] == "--sample-ploidy")
      texts["ploidy"] = words[at].substr(0, words[at].find('"'));
    if (words[at - 1] == "--without") append_item(words[at], texts["without"]);
  }
}

Texts implied_texts(std::span<const std::string> header) {
  constexpr std::string_view kUpperBound = "maxGQ=";
  Texts texts;
  for (const std::string_view line : header) {
    if (line.starts_with("##plaitCommand=") || line.starts_with("##GATKCommandLine=<ID=HaplotypeCaller"))
      add_command_line(line, texts);
    if (line.starts_with("##INFO=<ID=AS_SB_TABLE,") || line.starts_with("##INFO=<ID=AS_SOR,"))
      texts["allele-annotations"] = "true";
    if (const std::size_t at = line.find(kUpperBound);
        line.starts_with("##GVCFBlock") && at != std::string_view::npos) {
      const std::string_view rest = line.substr(at + kUpperBound.size());
      // Older files end their last band at the largest integer.
      if (const std::string_view bound = rest.substr(0, rest.find('(')); bound.size() <= 2 || bound == "100")
        append_item(bound, texts["gq-bands"]);
    }
  }
  return texts;
}

}  // namespace

std::string settings_header_line(const CallSettings& settings) {
  std::string line = fmt::format("##{}=<ID=all,Version=\"{}\"", kKey, kFormatVersion);
  for (const Setting& setting : all_settings()) {
    const std::string text = setting.get(settings);
    if (!setting.always_stored && text == setting.get({})) continue;
    line += fmt::format(",{}=\"{}\"", with_replaced(setting.name, '-', '_'), vcf::percent_encoded(text, "_-./,=+"));
  }
  return line + ">\n";
}

void read_settings(const std::string& path, std::span<const std::string> header, const std::set<std::string>& keep,
                   CallSettings& settings) {
  Texts texts = implied_texts(header);
  for (const std::string& line : header) {
    if (const auto fields = vcf::HeaderFields::of(line); fields && fields->key == kKey)
      texts = stored_texts(path, *fields);
  }
  for (const auto& [name, text] : texts) {
    const auto setting = std::ranges::find(all_settings(), name, &Setting::name);
    if (setting == all_settings().end()) {
      throw Error(Fault::kInput, path, "it has the setting " + name + ", which this plait does not know",
                  "Use the release that wrote it");
    }
    try {
      if (!keep.contains(name)) setting->set(settings, text);
    } catch (const std::invalid_argument& error) {
      throw Error(Fault::kInput, path, "in its header's setting " + name + ", " + error.what(), "Give --" + name);
    }
  }
}

}  // namespace plait::options
