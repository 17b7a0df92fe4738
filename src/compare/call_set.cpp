#include "src/compare/call_set.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "plait/detail/base/bases.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/vcf/header_fields.hpp"

namespace plait::compare {
namespace {

Subtype subtype_of(const Edit& indel) {
  Subtype shortest = indel.bases.empty() ? Subtype::kD1 : Subtype::kI1;
  if (!indel.bases.empty() && !indel.range.empty()) shortest = Subtype::kC1;
  const int change = std::abs(size_of(indel.bases) - indel.range.length());
  return static_cast<Subtype>(static_cast<int>(shortest) + (change > 5 ? 1 : 0) + (change > 15 ? 1 : 0));
}

/// Empty unless the line is `##source=`, has a key such as `bcftoolsVersion`, or is GATK's command line.
std::string program_in_line(const std::string& line) {
  std::string_view value = std::string_view(line).substr(2);
  const std::string_view key = text::take_field(value, '=');
  if (key == "source") return std::string(value);
  if (text::upper_case(key).ends_with("VERSION")) return fmt::format("{} {}", key, value);
  const std::optional<vcf::HeaderFields> fields =
      key.starts_with("GATKCommandLine") ? vcf::HeaderFields::of(line) : std::nullopt;
  if (!fields) return "";
  return fmt::format("GATK {} {}", fields->find("ID").value_or(""), fields->find("Version").value_or(""));
}

}  // namespace

std::string genotype_text(const Call& call) {
  const auto digit = [&](int copy) { return "012."[call.genotype[copy]]; };
  if (call.haploid) return {digit(0)};
  return {digit(0), call.phased ? '|' : '/', digit(1)};
}

std::string alt_text(const Call& call) {
  std::string text(call.allele(1));
  if (call.allele_count() > 2) text.append(",").append(call.allele(2));
  return text;
}

Edit edit_of(const Call& call, int allele, bool prefix_first) {
  return edit_of(call.pos, call.allele(0), call.allele(allele), prefix_first);
}

Edit edit_of(int pos, std::string_view ref, std::string_view alt, bool prefix_first) {
  for (const bool prefix : {prefix_first, !prefix_first}) {
    while (!ref.empty() && !alt.empty() && (prefix ? ref.front() == alt.front() : ref.back() == alt.back())) {
      ref = ref.substr(prefix ? 1 : 0, ref.size() - 1);
      alt = alt.substr(prefix ? 1 : 0, alt.size() - 1);
      pos += prefix ? 1 : 0;
    }
  }
  return {{pos, pos + size_of(ref)}, alt};
}

Traits traits_of(const Call& call) {
  Traits traits;
  if (call.changes(call.genotype[0]) && call.changes(call.genotype[1]))
    traits.zygosity = call.genotype[0] == call.genotype[1] ? Zygosity::kHomAlt : Zygosity::kHetAlt;
  const std::string_view ref = call.allele(0);
  int longest = 0;
  for (int allele = 1; allele < call.allele_count(); ++allele) {
    if (!call.changes(allele)) continue;
    const std::string_view alt = call.allele(allele);
    const int change = std::abs(size_of(alt) - size_of(ref));
    if (change > longest) traits.subtype = subtype_of(edit_of(call, allele));
    longest = std::max(longest, change);
    for (std::size_t i = 0; change == 0 && i < ref.size(); ++i) {
      const u8 from = encode_base(ref[i]);
      const u8 to = encode_base(alt[i]);
      if (from != to && from != kN && to != kN) ++((from ^ to) == 2 ? traits.transitions : traits.transversions);
    }
  }
  if (longest > 0) traits.transitions = traits.transversions = 0;
  return traits;
}

std::vector<std::string> programs_in(const std::vector<std::string>& meta_lines) {
  constexpr std::size_t kMostPrograms = 20;
  constexpr std::size_t kLongestName = 200;
  std::vector<std::string> programs;
  for (const std::string& line : meta_lines) {
    const std::string program = text::shortened(program_in_line(line), kLongestName);
    if (!program.empty() && programs.size() < kMostPrograms && std::ranges::count(programs, program) == 0)
      programs.push_back(program);
  }
  return programs;
}

}  // namespace plait::compare
