#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/spdlog.h>

#include <memory>

#include "src/commands/eval/happy_flags.hpp"
#include "src/commands/eval/job.hpp"
#include "src/commands/eval/table.hpp"
#include "src/io/files/pending_file.hpp"
#include "src/threads/resources.hpp"

namespace plait::eval {
namespace {

struct EvalArguments {
  CompareRequest options;
  std::vector<std::string> locations;
  std::vector<std::string> strata;
  std::string log_file;
  bool no_curves = false;
  bool quiet = false;
};

/// Splits at commas as hap.py does, except for the thousands separators of a position, as in chr1:1,000-2,000.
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

void require_min_f1(const Evaluation& evaluation) {
  for (const Type type : {kSnp, kIndel}) {
    if (evaluation.meets_min_f1(type)) continue;
    const std::optional<Estimate> f1 = evaluation.tally.of(kPass, type).f1();
    throw Error(Fault::kInaccurate, "--min-f1",
                f1 ? fmt::format("the {} F1 of passing calls is {:.6f}, under {}", kTypeNames[type], f1->value,
                                 evaluation.min_f1(type))
                   : fmt::format("neither side has a confident {}, so there is no F1", kTypeNames[type]),
                f1 ? "The page lists the errors" : "Give 0 for this type to let that pass");
  }
}

/// Splits NAME:FILE at the first colon, since the path may contain more.
StratumFile split_stratum(const std::string& text) {
  const std::size_t colon = text.find(':');
  return {text.substr(0, colon), colon == std::string::npos ? "" : text.substr(colon + 1)};
}

/// Messages still go to standard error as well, so that a failure is visible where the command ran.
void append_log_to(const std::string& path) {
  try {
    const auto sink = std::make_shared<spdlog::sinks::basic_file_sink_mt>(path);
    sink->set_pattern("%Y-%m-%d %H:%M:%S %l: %v");
    spdlog::default_logger()->sinks().push_back(sink);
    spdlog::default_logger()->flush_on(spdlog::level::trace);
  } catch (const spdlog::spdlog_ex&) {
    throw Error(Fault::kResource, path, "it cannot be written", "Check the path and its permissions");
  }
}

void run(const CLI::App& command, EvalArguments& arguments) {
  CompareRequest& options = arguments.options;
  for (const std::string& text : arguments.locations) split_locations(text, options.locations);
  std::ranges::transform(arguments.strata, std::back_inserter(options.strata), split_stratum);
  options.curves = !arguments.no_curves;
  if (arguments.quiet) spdlog::set_level(spdlog::level::err);
  if (!arguments.log_file.empty()) {
    check_log_path(options, arguments.log_file);
    append_log_to(arguments.log_file);
    spdlog::info("running {}", options.command_line);
  }
  answer_happy_flags(command);
  const Evaluation evaluation = run_eval(options);
  if (!arguments.quiet)
    files::PendingFile("-").write(eval_table(evaluation) + "The report is " + options.prefix + ".html\n");
  require_min_f1(evaluation);
}

}  // namespace

void add_eval_command(CLI::App& app, const std::string& command_line, const char* commit) {
  const auto arguments = std::make_shared<EvalArguments>();
  CompareRequest& options = arguments->options;
  options.command_line = command_line;
  options.commit = commit;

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
  eval.add_option("--stratification-region", arguments->strata, "One more stratum; may be repeated")
      ->type_name("NAME:BED")
      ->allow_extra_args(false);
  add("--roc", options.score_field, "FIELD", "Draw the curves over this INFO or FORMAT field; default: QUAL");
  eval.add_flag("--no-roc", arguments->no_curves, "Make no curves");
  add("--sample,--query-sample", options.query_sample, "NAME", "The query's sample, and the truth's if it has several");
  add("--truth-sample", options.truth_sample, "NAME", "The truth's sample");
  eval.add_flag("--pass-only", options.pass_only, "Leave out filtered query records");
  eval.add_flag("--fixchr", options.add_chr, "Take the contig 1 of either call set for the reference's chr1");
  eval.add_option("--min-f1", options.min_f1, "Exit with status 6 if the F1 of passing SNPs or indels is lower")
      ->type_name("F1|SNP,INDEL")
      ->delimiter(',')
      ->expected(1, 2)
      ->allow_extra_args(false)
      ->check(CLI::Range(0.0, 1.0));
  eval.add_option("--threads", options.threads, "Default: the CPUs that the job is allowed")
      ->check(CLI::Range(1, threads::kMaxThreads));
  add("--logfile", arguments->log_file, "FILE", "Also append the remarks and errors to this file");
  eval.add_flag("--quiet", arguments->quiet, "Print only errors");
  add_happy_flags(eval);
  eval.footer("Example:\n  plait eval truth.vcf.gz calls.vcf.gz -r ref.fa -f confident.bed -o HG002");
  eval.callback([&eval, arguments] { run(eval, *arguments); });
}

}  // namespace plait::eval
