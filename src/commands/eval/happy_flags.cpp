#include "src/commands/eval/happy_flags.hpp"

#include <spdlog/spdlog.h>

#include <array>

#include "plait/error.hpp"

namespace plait::eval {
namespace {

enum class Answer : std::uint8_t { kRemark, kRefusal };

struct HappyFlag {
  std::string_view names;
  std::string_view value;  ///< what it takes; empty for a switch
  Answer answer;
  std::string_view text;  ///< why it has no effect, or what to do in its place

  [[nodiscard]] std::string first_name() const { return std::string(names.substr(0, names.find(','))); }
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

constexpr std::array kHappyFlags = {
    HappyFlag{"-V,--write-vcf", "", Answer::kRemark, "the annotated VCF is always written"},
    HappyFlag{"-X,--write-counts", "", Answer::kRemark, "the extended counts are always written"},
    HappyFlag{"--no-write-counts", "", Answer::kRemark, "the extended counts are always written"},
    HappyFlag{"--no-json", "", Answer::kRemark, "the JSON files are always written"},
    HappyFlag{"--preprocess-truth", "", Answer::kRemark, kAsWritten},
    HappyFlag{"-D,--no-decompose", "", Answer::kRemark, kAsWritten},
    HappyFlag{"-L,--leftshift", "", Answer::kRemark, kAsWritten},
    HappyFlag{"--no-leftshift", "", Answer::kRemark, kAsWritten},
    HappyFlag{"--preprocessing-window-size", "N", Answer::kRemark, kAsWritten},
    HappyFlag{"--no-fixchr", "", Answer::kRemark, "contigs are renamed only with --fixchr"},
    HappyFlag{"--stratification-fixchr", "", Answer::kRemark, "a BED file must have the reference's contig names"},
    HappyFlag{"--no-adjust-conf-regions", "", Answer::kRemark, "the confident regions are taken as they are"},
    HappyFlag{"--convert-gvcf-truth", "", Answer::kRemark, "a gVCF is read as it is"},
    HappyFlag{"--convert-gvcf-query", "", Answer::kRemark, "a gVCF is read as it is"},
    HappyFlag{"--engine-vcfeval-path", "PATH", Answer::kRemark, "plait runs no other program"},
    HappyFlag{"--engine-vcfeval-template", "PATH", Answer::kRemark, "plait runs no other program"},
    HappyFlag{"--scratch-prefix", "PATH", Answer::kRemark, kNoScratch},
    HappyFlag{"--keep-scratch", "", Answer::kRemark, kNoScratch},
    HappyFlag{"--force-interactive", "", Answer::kRemark, "plait needs no batch system"},
    HappyFlag{"--verbose", "", Answer::kRemark, "every remark is logged unless --quiet is given"},
    HappyFlag{"--decompose", "", Answer::kRefusal,
              "Records are counted as written; split them first with bcftools norm -a"},
    HappyFlag{"--bcftools-norm", "", Answer::kRefusal, "Run bcftools norm first"},
    HappyFlag{"--usefiltered-truth", "", Answer::kRefusal,
              "Clear the truth's FILTER first with bcftools annotate -x FILTER"},
    HappyFlag{"--filters-only", "LIST", Answer::kRefusal, kSelect},
    HappyFlag{"--filter-nonref", "", Answer::kRefusal, kSelect},
    HappyFlag{"--adjust-conf-regions", "", Answer::kRefusal, "Give -f the regions as they should be"},
    HappyFlag{"--somatic", "", Answer::kRefusal, kGermline},
    HappyFlag{"--set-gt", "GT", Answer::kRefusal, kGermline},
    HappyFlag{"--unhappy,--no-haplotype-comparison", "", Answer::kRefusal, kOwnMatching},
    HappyFlag{"-w,--window-size", "N", Answer::kRefusal, kOwnMatching},
    HappyFlag{"--xcmp-enumeration-threshold", "N", Answer::kRefusal, kOwnMatching},
    HappyFlag{"--xcmp-expand-hapblocks", "N", Answer::kRefusal, kOwnMatching},
    HappyFlag{"--scmp-distance,--lose-match-distance", "N", Answer::kRefusal, kOwnMatching},
    HappyFlag{"--roc-filter", "NAME", Answer::kRefusal, kFixedCurves},
    HappyFlag{"--roc-delta", "STEP", Answer::kRefusal, kFixedCurves},
    HappyFlag{"--roc-regions", "NAME", Answer::kRefusal, kFixedCurves},
    HappyFlag{"--ci-alpha", "ALPHA", Answer::kRefusal, "The page has 95% intervals"},
    HappyFlag{"--bcf", "", Answer::kRefusal, kFixedVcf},
    HappyFlag{"--output-vtc", "", Answer::kRefusal, kFixedVcf},
    HappyFlag{"--preserve-info", "", Answer::kRefusal, kFixedVcf},
    HappyFlag{"-t,--type", "TYPE", Answer::kRefusal, kFixedVcf},
};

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
  for (const HappyFlag& flag : kHappyFlags) {
    const std::string names(flag.names);
    CLI::Option* option = flag.value.empty() ? eval.add_flag(names)
                                             : eval.add_option(names)->type_name(std::string(flag.value))->take_last();
    // --help leaves out an option whose group has no name.
    const bool refused = flag.answer == Answer::kRefusal;
    option->description((refused ? "Refused. " : "") + std::string(flag.text))->group(refused ? "" : kHappyGroup);
  }
}

void answer_happy_flags(const CLI::App& eval) {
  if (eval.count("--engine") > 0) answer_engine(eval.get_option("--engine")->results().back());
  if (eval.count("--gender") > 0) spdlog::info("--gender has no effect: {}", kHaploid);
  for (const HappyFlag& flag : kHappyFlags) {
    if (eval.count(flag.first_name()) == 0) continue;
    const std::string names = CLI::detail::find_and_replace(std::string(flag.names), ",", " or ");
    if (flag.answer == Answer::kRefusal)
      throw Error(Fault::kUsage, names, "plait does not support this option of hap.py", std::string(flag.text));
    spdlog::info("{} has no effect: {}", names, flag.text);
  }
}

}  // namespace plait::eval
