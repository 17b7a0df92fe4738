#include <spdlog/fmt/fmt.h>

#include <memory>

#include "plait/compare.hpp"
#include "src/cli/commands.hpp"
#include "src/io/pending_file.hpp"
#include "src/schedule/resources.hpp"

namespace plait::cli {
namespace {

struct EvalArguments {
  CompareRequest options;
  std::vector<std::string> locations;
  std::vector<double> min_f1;  ///< for both types, or for SNPs and for indels
};

/// hap.py separates locations with commas, and people also group digits with them.
void split_locations(const std::string& text, std::vector<std::string>& locations) {
  bool has_position = false;
  for (const std::string& part : CLI::detail::split(text, ',')) {
    const bool digit_group =
        std::min(part.size(), part.find_first_not_of("0123456789")) == 3 && part.find(':') == std::string::npos;
    if (has_position && digit_group) {
      locations.back() += part;
    } else {
      locations.push_back(part);
      has_position = part.find(':') != std::string::npos;
    }
  }
}

void hold_to(const std::vector<double>& min_f1, const Comparison& comparison) {
  if (min_f1.empty()) return;
  for (const auto& [name, f1, least] : {std::tuple("SNP", comparison.snps.f1, min_f1.front()),
                                        std::tuple("INDEL", comparison.indels.f1, min_f1.back())}) {
    if (f1 ? *f1 >= least : least == 0) continue;
    throw Error(Fault::kInaccurate, "--min-f1",
                f1 ? fmt::format("the {} F1 of passing calls is {:.6f}, under {}", name, *f1, least)
                   : fmt::format("neither side has a confident {}, so there is no F1", name),
                f1 ? "The page lists the errors" : "Give 0 for this type to let that pass");
  }
}

void run(EvalArguments& arguments) {
  if (std::ranges::any_of(arguments.min_f1, [](double least) { return std::isnan(least); }))
    throw Error(Fault::kUsage, "--min-f1", "this is not a number", "Give one from 0 to 1");
  for (const std::string& text : arguments.locations) split_locations(text, arguments.options.locations);
  const Comparison comparison = compare_calls(arguments.options);
  PendingFile("-").write(comparison.table + "The report is " + arguments.options.prefix + ".html\n");
  hold_to(arguments.min_f1, comparison);
}

}  // namespace

void add_eval_command(CLI::App& app, const std::string& command_line) {
  const auto arguments = std::make_shared<EvalArguments>();
  CompareRequest& options = arguments->options;
  options.command_line = command_line;

  CLI::App& eval = *app.add_subcommand("eval", "Compare any caller's VCF with a truth set");
  const auto add = [&](const char* names, std::string& value, const char* kind, const char* help) {
    // An unset shell variable must not read as "no regions".
    return eval.add_option(names, value, help)->type_name(kind)->check([](const std::string& text) {
      return text.empty() ? "it is empty" : "";
    });
  };
  add("truth", options.truth, "FILE", "The truth: VCF, gVCF or BCF")->required();
  add("query", options.query, "FILE", "The calls to judge")->required();
  add("-r,--reference", options.reference, "FILE", "FASTA, plain or compressed")->required();
  add("-o,--report-prefix", options.prefix, "PREFIX", "The start of the outputs' paths")->required();
  add("-f,--false-positives", options.confident, "BED", "The truth's confident regions; default: everywhere");
  add("-T,--target-regions", options.targets, "BED", "Count only the records that start in these");
  add("-R,--restrict-regions", options.restriction, "BED", "Count only the records that overlap these");
  eval.add_option("-l,--location", arguments->locations,
                  "Count only the records that start in these, such as chr1,chr2:1-500")
      ->type_name("REGIONS")
      ->allow_extra_args(false);
  add("--stratification", options.strata_table, "TSV", "Names and BED files of more strata");
  add("--roc", options.score_field, "FIELD", "Draw the curves over this INFO or FORMAT field; default: QUAL");
  add("--sample,--query-sample", options.query_sample, "NAME", "The query's sample, and the truth's if it has several");
  add("--truth-sample", options.truth_sample, "NAME", "The truth's sample");
  eval.add_flag("--pass-only", options.pass_only, "Leave out filtered query records");
  eval.add_option("--min-f1", arguments->min_f1, "Exit with status 6 if the F1 of passing SNPs or indels is lower")
      ->type_name("F1|SNP,INDEL")
      ->delimiter(',')
      ->expected(1, 2)
      ->allow_extra_args(false)
      ->check(CLI::Range(0.0, 1.0));
  eval.add_option("--threads", options.threads, "Default: the CPUs that the job is allowed")
      ->check(CLI::Range(1, kMaxThreads));
  eval.footer("Example:\n  plait eval truth.vcf.gz calls.vcf.gz -r ref.fa -f confident.bed -o HG002");
  eval.callback([arguments] { run(*arguments); });
}

}  // namespace plait::cli
