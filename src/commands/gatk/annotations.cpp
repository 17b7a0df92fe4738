#include "src/commands/gatk/annotations.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <array>
#include <ranges>

#include "plait/error.hpp"
#include "src/io/text/fields.hpp"

namespace plait::gatk {
namespace {

struct Annotation {
  std::string_view name;
  std::string_view fields;  ///< its VCF and gVCF fields, separated by spaces
};

/// This annotation is written by default only in a gVCF.
constexpr const char* kStrandCounts = "StrandBiasBySample";

constexpr auto kAnnotations = std::to_array<Annotation>({
    {"BaseQualityRankSumTest", "BaseQRankSum"},
    {"ChromosomeCounts", "AC AF AN"},
    {"Coverage", "DP"},
    {"DepthPerAlleleBySample", "FORMAT/AD"},
    {"DepthPerSampleHC", "FORMAT/DP"},
    {"ExcessHet", "ExcessHet"},
    {"FisherStrand", "FS"},
    {"MappingQualityRankSumTest", "MQRankSum"},
    {"QualByDepth", "QD"},
    {"ReadPosRankSumTest", "ReadPosRankSum"},
    {"RMSMappingQuality", "MQ RAW_MQandDP"},
    {kStrandCounts, "FORMAT/SB"},
    {"StrandOddsRatio", "SOR"},
    {"AS_BaseQualityRankSumTest", "AS_BaseQRankSum AS_RAW_BaseQRankSum"},
    {"AS_FisherStrand", "AS_FS AS_SB_TABLE"},
    {"AS_MappingQualityRankSumTest", "AS_MQRankSum AS_RAW_MQRankSum"},
    {"AS_QualByDepth", "AS_QD"},
    {"AS_ReadPosRankSumTest", "AS_ReadPosRankSum AS_RAW_ReadPosRankSum"},
    {"AS_RMSMappingQuality", "AS_MQ AS_RAW_MQ"},
    {"AS_StrandOddsRatio", "AS_SOR AS_SB_TABLE"},
});

bool is_by_allele(std::string_view name) { return name.starts_with("AS_"); }
bool has_annotation(std::string_view name) { return std::ranges::count(kAnnotations, name, &Annotation::name) > 0; }

void check_annotations(const AnnotationChoice& choice, Translation& translation) {
  for (const std::string& name : choice.added) {
    if (!has_annotation(name))
      throw Error(Fault::kUsage, "-A " + name, "plait does not have this annotation",
                  "Take one of " + annotation_names());
    if (choice.excluded.contains(name))
      throw Error(Fault::kUsage, "-A " + name, "-AX excludes it too", "Give one of the two");
    if (!is_by_allele(name) && name != kStrandCounts)
      translation.notes.push_back(fmt::format("-A {} has no effect: it is a standard annotation", name));
  }
  for (const std::string& name : choice.excluded) {
    if (!has_annotation(name))
      translation.notes.push_back(fmt::format("-AX {} has no effect: plait does not have this annotation", name));
  }
}

/// The fields that plait would write, but that no chosen annotation has.
std::set<std::string_view> unwanted_fields(const AnnotationChoice& choice, bool by_allele) {
  std::set<std::string_view> unwanted;
  std::set<std::string_view> wanted;
  for (const Annotation& annotation : kAnnotations) {
    const std::string name(annotation.name);
    if (is_by_allele(name) && !by_allele) continue;
    const bool asked = !is_by_allele(name) || choice.allele_group || choice.added.contains(name);
    for (const std::string_view field : text::split_fields(annotation.fields))
      (asked && !choice.excluded.contains(name) ? wanted : unwanted).insert(field);
  }
  std::erase_if(unwanted, [&](std::string_view field) { return wanted.contains(field); });
  return unwanted;
}

}  // namespace

void translate_annotations(const AnnotationChoice& choice, Translation& translation) {
  check_annotations(choice, translation);
  const bool by_allele = choice.allele_group || std::ranges::any_of(choice.added, is_by_allele);
  if (by_allele) translation.arguments.emplace_back("--allele-annotations");
  if (choice.added.contains(kStrandCounts)) translation.arguments.emplace_back("--strand-counts");
  if (const std::set<std::string_view> fields = unwanted_fields(choice, by_allele); !fields.empty())
    translation.arguments.push_back(fmt::format("--omit-fields={}", fmt::join(fields, ",")));
}

std::string annotation_names() {
  return fmt::to_string(fmt::join(std::views::transform(kAnnotations, &Annotation::name), ", "));
}

}  // namespace plait::gatk
