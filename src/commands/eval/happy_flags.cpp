#include "src/commands/eval/happy_flags.hpp"

#include <spdlog/spdlog.h>

#include <array>

#include "plait/error.hpp"

namespace plait::eval {
namespace {

struct HappyFlag {
  std::string_view names;
  std::string_view value;  ///< the name of its argument; empty for a switch
  std::string_view text;   ///< why it has no effect, or what to do in its place

  [[nodiscard]] bool is_given(const CLI::App& eval) const {
    return eval.count(std::string(names.substr(0, names.find(',')))) > 0;
  }
  [[nodiscard]] std::string title() const { return CLI::detail::find_and_replace(std::string(names), ",", " or "); }
};

constexpr const char* kHappyGroup = "Options of hap.py that have no effect";
constexpr const char* kAsWritten = "both files are matched by the sequence that they spell, and counted as written";
constexpr const char* kHaploid = "a haploid call counts as homozygous on every contig";
constexpr const char* kNoScratch = "there are no intermediate files to keep";
constexpr const char* kSelect = "Choose the records first with bcftools view";
constexpr const char* kGermline = "Give files with the genotypes that should be compared";
constexpr const char* kOwnMatching = "Leave it out, to match haplotypes as vcfeval does";
constexpr const char* kFixedCurves = "Leave it out, for curves of ALL and PASS over all counted records";
constexpr const char* kFixedVcf = "Leave it out, for PREFIX.vcf.gz with the usual fields";

constexpr auto kIgnoredFlags = std::to_array<HappyFlag>({
    {"-V,--write-vcf", "", "the annotated VCF is always written"},
    {"-X,--write-counts", "", "the extended counts are always written"},
    {"--no-write-counts", "", "the extended counts are always written"},
    {"--no-json", "", "the JSON files are always written"},
    {"--preprocess-truth", "", kAsWritten},
    {"-D,--no-decompose", "", kAsWritten},
    {"-L,--leftshift", "", kAsWritten},
    {"--no-leftshift", "", kAsWritten},
    {"--preprocessing-window-size", "N", kAsWritten},
    {"--no-fixchr", "", "contigs are renamed only with --fixchr"},
    {"--stratification-fixchr", "", "a BED file must have the reference's contig names"},
    {"--no-adjust-conf-regions", "", "the confident regions are taken as they are"},
    {"--convert-gvcf-truth", "", "a gVCF is read as it is"},
    {"--convert-gvcf-query", "", "a gVCF is read as it is"},
    {"--engine-vcfeval-path", "PATH", "plait runs no other program"},
    {"--engine-vcfeval-template", "PATH", "plait runs no other program"},
    {"--scratch-prefix", "PATH", kNoScratch},
    {"--keep-scratch", "", kNoScratch},
    {"--force-interactive", "", "plait needs no batch system"},
    {"--verbose", "", "every remark is logged unless --quiet is given"},
});

constexpr auto kRejectedFlags = std::to_array<HappyFlag>({
    {"--decompose", "", "Records are counted as written; split them first with bcftools norm -a"},
    {"--bcftools-norm", "", "Run bcftools norm first"},
    {"--usefiltered-truth", "", "Clear the truth's FILTER first with bcftools annotate -x FILTER"},
    {"--filters-only", "LIST", kSelect},
    {"--filter-nonref", "", kSelect},
    {"--adjust-conf-regions", "", "Give -f the regions as they should be"},
    {"--somatic", "", kGermline},
    {"--set-gt", "GT", kGermline},
    {"--unhappy,--no-haplotype-comparison", "", kOwnMatching},
    {"-w,--window-size", "N", kOwnMatching},
    {"--xcmp-enumeration-threshold", "N", kOwnMatching},
    {"--xcmp-expand-hapblocks", "N", kOwnMatching},
    {"--scmp-distance,--lose-match-distance", "N", kOwnMatching},
    {"--roc-filter", "NAME", kFixedCurves},
    {"--roc-delta", "STEP", kFixedCurves},
    {"--roc-regions", "NAME", kFixedCurves},
    {"--ci-alpha", "ALPHA", "The page has 95% intervals"},
    {"--bcf", "", kFixedVcf},
    {"--output-vtc", "", kFixedVcf},
    {"--preserve-info", "", kFixedVcf},
    {"-t,--type", "TYPE", kFixedVcf},
});

void answer_engine(const std::string& engine) {
  if (engine == "vcfeval") {
    spdlog::info("--engine vcfeval has no effect: plait always matches as vcfeval does");
  } else if (engine == "xcmp") {
    spdlog::warn("--engine xcmp has no effect: plait matches as vcfeval does, so its counts may differ from xcmp's");
  } else {
    throw Error(Fault::kUsage, "--engine " + engine, "plait has no such engine", kOwnMatching);
  }
}

}  // namespace

void add_happy_flags(CLI::App& eval) {
  eval.add_option("--engine")
      ->description("plait always matches as vcfeval does")
      ->type_name("vcfeval|xcmp")
      ->group(kHappyGroup);
  eval.add_option("--gender")
      ->description(kHaploid)
      ->check(CLI::IsMember({"male", "female", "auto", "none"}).description(""))
      ->type_name("male|female|auto|none")
      ->group(kHappyGroup);
  const auto add = [&](const HappyFlag& flag) {
    const std::string names(flag.names);
    return flag.value.empty() ? eval.add_flag(names)
                              : eval.add_option(names)->type_name(std::string(flag.value))->take_last();
  };
  for (const HappyFlag& flag : kIgnoredFlags) add(flag)->description(std::string(flag.text))->group(kHappyGroup);
  // --help leaves out an option whose group has no name.
  for (const HappyFlag& flag : kRejectedFlags) add(flag)->description("Refused. " + std::string(flag.text))->group("");
}

void answer_happy_flags(const CLI::App& eval) {
  if (eval.count("--engine") > 0) answer_engine(eval.get_option("--engine")->results().back());
  if (eval.count("--gender") > 0) spdlog::info("--gender has no effect: {}", kHaploid);
  for (const HappyFlag& flag : kIgnoredFlags) {
    if (flag.is_given(eval)) spdlog::info("{} has no effect: {}", flag.title(), flag.text);
  }
  for (const HappyFlag& flag : kRejectedFlags) {
    if (flag.is_given(eval))
      throw Error(Fault::kUsage, flag.title(), "plait does not support this option of hap.py", std::string(flag.text));
  }
}

}  // namespace plait::eval
