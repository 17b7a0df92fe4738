#include "src/output/vcf_style.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "src/output/fields.hpp"

namespace plait::output {
namespace {

bool has_scope(const VcfStyle& style, FieldScope scope) {
  const std::array by_scope = {true,
                               !style.gvcf,
                               style.gvcf,
                               style.gvcf || style.strand_counts,
                               style.by_allele && !style.gvcf,
                               style.by_allele && style.gvcf,
                               style.known_ids,
                               style.is_cohort,
                               style.has_pedigree,
                               style.local_alleles,
                               style.low_fractions && !style.gvcf};
  return by_scope[static_cast<int>(scope)];
}

std::vector<const char*> filters_of(const Variant& variant) {
  std::vector<const char*> ids;
  variant.filters.each([&](const FilterDefinition& filter) { ids.push_back(filter.id); });
  return ids.empty() ? std::vector{"PASS"} : ids;
}

bool is_written(const auto& row, const char* prefix, const VcfStyle& style) {
  return row.values != nullptr && has_scope(style, row.scope) &&
         (style.omitted_fields.empty() ||
          std::ranges::count(style.omitted_fields, std::string(prefix) + row.field.id) == 0);
}

}  // namespace

std::span<const std::string_view> omittable_fields() {
  static const std::vector<std::string_view> names = [] {
    std::vector<std::string_view> all;
    for (const InfoField& info : info_fields()) {
      if (info.values != nullptr && info.field.type != vcf::FieldType::kFlag) all.emplace_back(info.field.id);
    }
    all.insert(all.end(), {"FORMAT/AD", "FORMAT/DP", "FORMAT/SB"});
    return all;
  }();
  return names;
}

std::string field_definitions(const VcfStyle& style, double min_quality) {
  std::string text;
  for (const FilterDefinition& filter : kVcfFilters)
    text += fmt::format("##FILTER=<ID={},Description=\"{}\">\n", filter.id,
                        fmt::format(fmt::runtime(filter.description), min_quality));
  const auto define = [&](const char* kind, FieldScope scope, const auto& fields) {
    for (const auto& row : fields)
      text += row.scope == scope && has_scope(style, scope) ? vcf::definition_line(kind, row.field) : "";
  };
  for (int scope = 0; scope < static_cast<int>(FieldScope::kEnd); ++scope) {
    define("INFO", static_cast<FieldScope>(scope), info_fields());
    define("FORMAT", static_cast<FieldScope>(scope), format_fields());
  }
  if (!style.gvcf) return text;
  const std::string& symbol = style.blocks.non_ref_symbol;
  return text + fmt::format("##ALT=<ID={},Description=\"Any allele that the record does not list\">\n",
                            symbol.substr(1, symbol.size() - 2));
}

std::string band_lines(std::span<const int> bounds) {
  std::string text;
  for (std::size_t band = 1; band < bounds.size(); ++band)
    text +=
        fmt::format("##GVCFBlock{0}-{1}=minGQ={0}(inclusive),maxGQ={1}(exclusive)\n", bounds[band - 1], bounds[band]);
  return text;
}

std::string genotype_text(const SampleCall& call) {
  std::string text;
  vcf::append_text(format_fields()[0].field, format_fields()[0].values({{}, call, false}), text);
  return text;
}

std::string filter_text(const Variant& variant) { return fmt::format("{}", fmt::join(filters_of(variant), ";")); }

vcf::VcfRecord record_of(const Variant& variant, const VcfStyle& style) {
  vcf::VcfRecord record{{variant.pos, variant.end()},
                        variant.id,
                        {variant.alleles.begin(), variant.alleles.end()},
                        variant.quality,
                        filters_of(variant),
                        {},
                        {}};
  std::ranges::replace(record.alleles, kNonRefAllele, style.blocks.non_ref_symbol);
  record.info.reserve(info_fields().size());
  for (const InfoField& info : info_fields()) {
    if (!is_written(info, "", style)) continue;
    if (vcf::FieldValues values = info.values(variant); !values.empty())
      record.info.emplace_back(&info.field, std::move(values));
  }
  for (const FormatField& format : format_fields()) {
    if (style.sites_only || !is_written(format, "FORMAT/", style)) continue;
    std::vector<vcf::FieldValues> samples(variant.samples.size());
    for (int column = 0; column < size_of(samples); ++column)
      samples[column] =
          format.values({variant, variant.samples[style.columns.empty() ? column : style.columns[column]], style.gvcf});
    if (!std::ranges::all_of(samples, &vcf::FieldValues::empty))
      record.format.emplace_back(&format.field, std::move(samples));
  }
  return record;
}

}  // namespace plait::output
