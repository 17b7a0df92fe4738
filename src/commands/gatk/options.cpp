#include "src/commands/gatk/options.hpp"

namespace plait::gatk {
namespace {

using Kind = Option::Kind;

Option value(std::string_view names, std::string_view becomes) { return {names, Kind::kValue, becomes}; }
Option flag(std::string_view names, std::string_view becomes) { return {names, Kind::kSwitch, becomes}; }
Option choice(std::string_view names, decltype(Option::choices) choices, std::string_view note = "") {
  return {names, Kind::kChoice, "", std::move(choices), note};
}
Option ignored(std::string_view names, Kind kind, std::string_view note = "it is tied to GATK's code") {
  return {names, kind, "", {}, note};
}

Option warned(Option option, std::string_view warning) {
  option.warning = warning;
  return option;
}

}  // namespace

std::span<const Option> all_options() {
  constexpr std::string_view kOwnModel = "plait uses its own model, fitted to the sample, and its own QUAL scale";
  // --ref, --in-bam, --out-variants, --interval-file and --gvcf are Parabricks' names.
  static const std::vector<Option> options = {
      value("-I --input --in-bam", "--input"),
      value("-R --reference --ref", "--reference"),
      value("-O --output --out-variants", "--output"),
      value("--read-index", "--read-index"),
      value("-L --intervals --interval-file", "--intervals"),
      value("-XL --exclude-intervals", "--exclude-intervals"),
      value("-ip --interval-padding", "--interval-padding"),
      value("-ixp --interval-exclusion-padding", "--interval-exclusion-padding"),
      choice("-isr --interval-set-rule", {{"UNION", ""}, {"INTERSECTION", "--intersect-intervals"}}),
      choice("-imr --interval-merging-rule", {{"ALL", ""}, {"OVERLAPPING_ONLY", ""}},
             "plait's records are the same whether or not intervals that touch are merged"),
      choice("-ERC --emit-ref-confidence",
             {{"NONE", ""}, {"GVCF", kAsGvcf}, {"BP_RESOLUTION", "--gvcf --bp-resolution"}}),
      flag("--gvcf", kAsGvcf),
      value("-GQB --gvcf-gq-bands", "--gq-bands"),
      flag("--floor-blocks", "--floor-blocks"),
      value(kAddAnnotation, ""),
      value(kExcludeAnnotation, ""),
      choice("-G --annotation-group", {{"StandardAnnotation", ""},
                                       {"StandardHCAnnotation", ""},
                                       {"AS_StandardAnnotation", "--allele-annotations"}}),
      choice("--output-mode", {{"EMIT_VARIANTS_ONLY", ""}}),
      choice("-OVI --create-output-variant-index", {{"true", ""}, {"false", "--index=none"}}),
      choice("-OBI --create-output-bam-index", {{"true", ""}, {"false", "--no-bam-index"}}),
      flag("--sites-only-vcf-output", "--sites-only"),
      value("-bamout --bam-output", "--bam-output"),
      value("-D --dbsnp", "--dbsnp"),
      value("--alleles", "--alleles"),
      value("-ALIAS --sample-name", "--sample-name"),
      value("-ploidy --sample-ploidy", "--ploidy"),
      value("--ploidy-regions", "--ploidy-regions"),
      value("-contamination --contamination-fraction-to-filter", "--contamination"),
      choice("--pcr-indel-model", {{"NONE", "--pcr-indel-model=none"},
                                   {"CONSERVATIVE", "--pcr-indel-model=conservative"},
                                   {"AGGRESSIVE", "--pcr-indel-model=aggressive"},
                                   {"HOSTILE", "--pcr-indel-model=hostile"}}),
      flag("--dont-use-soft-clipped-bases", "--no-soft-clips"),
      warned(value("-stand-call-conf --standard-min-confidence-threshold-for-calling", "--passing-only --min-quality"),
             "plait's QUAL is a posterior that allows for artefacts, and lower than GATK's; its own threshold is 3"),
      value("-mbq --min-base-quality-score", "--min-base-quality"),
      value("--minimum-mapping-quality", "--min-mapping-quality"),
      warned(value("--max-reads-per-alignment-start", "--max-reads-per-start"),
             "plait also keeps no more than 100 fragments for each chromosome"),
      value("--max-alternate-alleles", "--max-alternate-alleles"),
      value("-mnp-dist --max-mnp-distance", "--max-mnp-distance"),
      value("--heterozygosity", "--heterozygosity"),
      value("--indel-heterozygosity", "--indel-heterozygosity"),
      flag("--do-not-run-physical-phasing", "--no-phasing"),
      flag("--disable-spanning-event-genotyping", "--no-spanning-deletions"),
      choice("-DF --disable-read-filter", {{"NotDuplicateReadFilter", "--keep-duplicates"}}),
      value("--native-pair-hmm-threads", "--threads"),
      choice("--verbosity", {{"DEBUG", "--log-level=info"},
                             {"INFO", "--log-level=info"},
                             {"WARNING", "--log-level=warning"},
                             {"ERROR", "--log-level=error"}}),
      flag("--QUIET", "--log-level=warning"),
      value(kArgumentsFile, ""),

      value("--device", "--device"),
      value("--model", "--model"),
      value("--sex", "--sex"),
      flag("--diploid-coding", "--diploid-coding"),
      value("--stats", "--stats"),

      ignored("--tmp-dir", Kind::kValue, "plait writes temporary files beside its outputs, and in $TMPDIR"),
      ignored("--bam-writer-type", Kind::kValue, "plait writes all haplotypes that it scored"),
      ignored("--sequence-dictionary", Kind::kValue, "plait takes the contigs from the reads"),
      ignored("--java-options", Kind::kValue),
      ignored("-pairHMM --pair-hmm-implementation", Kind::kValue),
      ignored("--smith-waterman", Kind::kValue),
      ignored("-jdk-inflater --use-jdk-inflater", Kind::kSwitch),
      ignored("-jdk-deflater --use-jdk-deflater", Kind::kSwitch),
      ignored("--seconds-between-progress-updates", Kind::kValue),
      ignored("-VS --read-validation-stringency", Kind::kValue),
      ignored("--gcs-project-for-requester-pays", Kind::kValue),
      warned(flag("--dragen-mode", ""), kOwnModel),
      warned(value("--dragstr-params-path", ""), kOwnModel),
  };
  return options;
}

}  // namespace plait::gatk
