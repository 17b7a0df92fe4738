#include "src/output/vcf_style.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>

#include "src/output/fields.hpp"

namespace plait::output {
namespace {

/// By FieldScope, whether the file has those fields.
using Scopes = std::array<bool, static_cast<int>(FieldScope::kEnd)>;

Scopes scopes_of(const VcfStyle& style) {
  return {true,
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
}

bool has_scope(const VcfStyle& style, FieldScope scope) { return scopes_of(style)[static_cast<int>(scope)]; }

void add_filters(const Variant& variant, auto& ids) {
  if (variant.passes()) {
    ids.push_back("PASS");
  } else {
    variant.filters.each([&](const FilterDefinition& filter) { ids.push_back(filter.id); });
  }
}

bool is_omitted(const vcf::Field& field, const char* prefix, const VcfStyle& style) {
  return std::ranges::count(style.omitted_fields, std::string(prefix) + field.id) > 0;
}

/// Converts to the values that `make` returns, so that they are made in their place and need not be moved there.
template <class Make>
struct InPlace {
  Make make;

  operator vcf::FieldValues() const { return make(); }  // NOLINT(*-explicit-*)
};
template <class Make>
InPlace(Make) -> InPlace<Make>;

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

std::string filter_text(const Variant& variant) {
  std::vector<const char*> ids;
  add_filters(variant, ids);
  return fmt::format("{}", fmt::join(ids, ";"));
}

vcf::VcfRecord record_of(const Variant& variant, const VcfStyle& style) {
  vcf::VcfRecord record;
  record.range = {variant.pos, variant.end()};
  record.id = variant.id;
  for (const std::string_view allele : variant.alleles)
    record.alleles.push_back(allele == kNonRefAllele ? style.blocks.non_ref_symbol : allele);
  record.quality = variant.quality;
  add_filters(variant, record.filters);
  const auto is_written = [&, scopes = scopes_of(style)](const auto& row, const char* prefix) {
    return scopes[static_cast<int>(row.scope)] && row.values != nullptr &&
           (style.omitted_fields.empty() || !is_omitted(row.field, prefix, style));
  };
  for (const InfoField& info : info_fields()) {
    if (!is_written(info, "")) continue;
    const bool is_empty = record.values.emplace_back(InPlace{[&] { return info.values(variant); }}).empty();
    is_empty ? record.values.pop_back() : record.info.push_back(&info.field);
  }
  record.samples = style.sites_only ? 0 : variant.samples.size();
  for (const FormatField& format : format_fields()) {
    if (!is_written(format, "FORMAT/")) continue;
    bool is_empty = true;
    for (std::size_t column = 0; column < record.samples; ++column) {
      const SampleCall& call = variant.samples[style.columns.empty() ? column : style.columns[column]];
      is_empty &=
          record.values.emplace_back(InPlace{[&] { return format.values({variant, call, style.gvcf}); }}).empty();
    }
    is_empty ? record.values.resize(record.values.size() - record.samples) : record.format.push_back(&format.field);
  }
  return record;
}

}  // namespace plait::output
