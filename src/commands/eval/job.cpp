#include "src/commands/eval/job.hpp"

#include <oneapi/tbb/parallel_for_each.h>
#include <oneapi/tbb/parallel_invoke.h>
#include <spdlog/fmt/chrono.h>
#include <spdlog/spdlog.h>

#include <ctime>
#include <deque>
#include <future>

#include "plait/error.hpp"
#include "src/commands/eval/annotated_vcf.hpp"
#include "src/commands/eval/report_files.hpp"
#include "src/compare/call_reader.hpp"
#include "src/io/files/checksum.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/io/vcf/header.hpp"
#include "src/io/vcf/writer.hpp"
#include "src/threads/ordered.hpp"
#include "src/threads/resources.hpp"

namespace plait::eval {
namespace {

constexpr const char* kVcfEnding = ".vcf.gz";

/// `strata` are those of the table and of the command line.
std::vector<InputFile> input_files(const EvalOptions& options, std::span<const StratumFile> strata) {
  std::vector<InputFile> files = {{"truth", options.truth, {}},
                                  {"query", options.query, {}},
                                  {"reference", options.reference, {}},
                                  {"confident regions", options.confident, {}},
                                  {"target regions", options.targets, {}},
                                  {"restricting regions", options.restriction, {}},
                                  {"table of strata", options.strata_table, {}}};
  for (const StratumFile& stratum : strata) files.push_back({"stratum " + stratum.name, stratum.path, {}});
  std::erase_if(files, [](const InputFile& file) { return file.path.empty(); });
  return files;
}

std::vector<std::string> input_paths(const EvalOptions& options, std::span<const StratumFile> strata) {
  std::vector<std::string> paths;
  for (const InputFile& file : input_files(options, strata)) paths.push_back(file.path);
  return paths;
}

std::vector<std::string> report_paths(const EvalOptions& options) {
  std::vector paths = {options.prefix + kVcfEnding};
  for (const Report& report : reports(options)) paths.push_back(options.prefix + report.ending);
  return paths;
}

void check_min_f1(std::span<const double> min_f1) {
  if (min_f1.size() > 2 || !std::ranges::all_of(min_f1, [](double least) { return least >= 0 && least <= 1; }))
    throw Error(Fault::kUsage, "--min-f1", "this is not a number from 0 to 1", "Give one, or two for SNPs and indels");
}

void check_paths(const EvalOptions& options, std::span<const StratumFile> strata) {
  const std::vector<std::string> inputs = input_paths(options, strata);
  const std::vector<std::string> outputs = options.prefix.empty() ? std::vector<std::string>() : report_paths(options);
  files::require_no_overwrite(inputs, outputs);
  if (options.prefix.ends_with('/')) {
    throw Error(Fault::kUsage, "-o " + options.prefix, "this names no files",
                "Add the start of their names, as in out/HG002");
  }
  files::require_usable(inputs, outputs);
}

Scope scope_of(const EvalOptions& options, std::span<const Contig> contigs) {
  const auto file = [&](const std::string& path) {
    return RegionSet(regions::parse_intervals({&path, path.empty() ? 0U : 1U}, contigs, {"", "the reference", true}));
  };
  const RegionSet locations(regions::parse_intervals(options.locations, contigs, {"-l", "the reference", false}));
  Scope scope{locations.within(file(options.targets)), file(options.restriction), file(options.confident),
              options.locations.empty() && options.targets.empty() && options.restriction.empty()};
  if (scope.regions().within(scope.confident).bases() == 0) {
    throw Error(Fault::kInput, options.confident.empty() ? "-l, -T and -R" : options.confident,
                "no base is both confident and in the chosen regions",
                "Check that the regions overlap, and that they are for this reference");
  }
  return scope;
}

void require_a_shared_contig(const CallSets& sets, std::span<const Contig> contigs, const Scope& scope) {
  std::array<std::string, 2> first;
  for (std::size_t contig = 0; contig < contigs.size(); ++contig) {
    if (!sets[kTruth].by_contig[contig].empty() && !sets[kQuery].by_contig[contig].empty()) return;
    for (const Side side : kSides) {
      if (first[side].empty() && !sets[side].by_contig[contig].empty()) first[side] = contigs[contig].name;
    }
  }
  if (first[kTruth].empty() && scope.whole) {
    throw Error(Fault::kInput, sets[kTruth].path, "it has no passing variant of " + sets[kTruth].sample,
                "Give a truth set with genotypes");
  }
  if (!first[kTruth].empty() && !first[kQuery].empty()) {
    throw Error(Fault::kInput, sets[kQuery].path,
                fmt::format("it has no contig in common with {}: its variants start on '{}', and the truth's on '{}'",
                            sets[kTruth].path, first[kQuery], first[kTruth]),
                "Compare calls of the same regions");
  }
  for (const Side side : kSides) {
    if (first[side].empty()) spdlog::warn("{} has no variants in the chosen regions", sets[side].path);
  }
}

CallSets read_both(const EvalOptions& options, std::span<const Contig> contigs, const Scope& scope) {
  const CallSource truth{options.truth, options.truth_sample, "--truth-sample", options.query_sample, "QUAL",
                         true,          options.add_chr};
  const CallSource query{options.query,       options.query_sample, "--sample",     "",
                         options.score_field, options.pass_only,    options.add_chr};
  CallSets sets;
  // Whichever task needs the truth first reads it, so one thread cannot end up waiting for itself.
  const std::shared_future<void> truth_read =
      std::async(std::launch::deferred, [&] { sets[kTruth] = read_calls(truth, contigs, scope); });
  const AwaitTruth await_truth = [&sets, truth_read]() -> const CallSet& {
    truth_read.get();
    return sets[kTruth];
  };
  tbb::parallel_invoke([&] { truth_read.get(); },
                       [&] { sets[kQuery] = read_calls(query, contigs, scope, await_truth); });
  require_a_shared_contig(sets, contigs, scope);
  return sets;
}

struct PieceOutput {
  Tally tally;
  vcf::PackedVcf vcf;
};

/// Compares the pieces in parallel, and adds up their results in genome order. `writer` may be null.
void compare_pieces(Evaluation& result, const fasta::Reference& shared, const Scope& scope, const Strata& strata,
                    const AnnotatedVcf& vcf, vcf::VcfWriter* writer) {
  const std::vector<Piece> pieces = cut_pieces(result.sets);
  threads::Workers<fasta::Reference> references([&] { return std::make_unique<fasta::Reference>(shared); });
  const auto compare_piece = [&](fasta::Reference& reference, std::size_t index) {
    const Contig& contig = result.contigs[pieces[index].contig];
    const LoadedPiece piece = load_piece(pieces[index], result.sets, scope, contig, reference);
    const Verdicts all = decide(piece, kAll);
    const bool filtered = std::ranges::any_of(piece.items, [](const Item& item) { return item.call->filter != 0; });
    const Verdicts passing = filtered ? decide(piece, kPass) : Verdicts{};
    PieceOutput output{Tally(result.strata.size()),
                       writer == nullptr ? vcf::PackedVcf() : vcf.pack(piece, all, contig)};
    output.tally.count(piece, {&all, filtered ? &passing : &all}, strata, result.sets[kQuery]);
    return output;
  };
  threads::run_in_order(pieces.size(), references, compare_piece, [&](const PieceOutput& output) {
    result.tally.add(output.tally);
    if (writer != nullptr) writer->write(output.vcf);
  });
}

void record_inputs(Evaluation& result, std::span<const StratumFile> strata) {
  result.inputs = input_files(result.options, strata);
  tbb::parallel_for_each(result.inputs, [](InputFile& file) { file.md5 = files::md5_of_file(file.path); });
  result.date = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr)));
}

void evaluate(Evaluation& result) {
  const EvalOptions& options = result.options;
  check_min_f1(options.min_f1);
  const std::vector<StratumFile> files = stratum_files(options);
  check_paths(options, files);

  const fasta::Reference reference(options.reference);
  result.contigs = reference.contigs();
  vcf::require_vcf_names(options.reference, result.contigs);
  const Scope scope = scope_of(options, result.contigs);
  result.sets = read_both(options, result.contigs, scope);
  const Strata strata(files, result.contigs, scope, result.sets);
  result.strata = strata.list();
  result.tally = Tally(result.strata.size());

  const AnnotatedVcf vcf(result.sets[kQuery]);
  if (options.prefix.empty()) {
    compare_pieces(result, reference, scope, strata, vcf, nullptr);
    return;
  }
  vcf::VcfWriter writer(options.prefix + kVcfEnding);
  writer.start(vcf.header({result.contigs, {}, options.reference, options.command_line}), result.contigs);
  tbb::parallel_invoke([&] { record_inputs(result, files); },
                       [&] { compare_pieces(result, reference, scope, strata, vcf, &writer); });
  std::deque<files::PendingFile> outputs;
  for (const Report& report : reports(options))
    outputs.emplace_back(options.prefix + report.ending).write(report.content(result));
  writer.close();
  const files::DeferSignals together;
  writer.commit();
  for (files::PendingFile& file : outputs) file.commit();
}

}  // namespace

void check_log_path(const EvalOptions& options, const std::string& path) {
  // A table in a pipe can be read only once.
  const std::vector<StratumFile> strata =
      files::is_pipe(options.strata_table) ? options.strata : stratum_files(options);
  std::vector<std::string> outputs = report_paths(options);
  outputs.insert(outputs.end(), {options.prefix + kVcfEnding + ".tbi", options.prefix + kVcfEnding + ".csi", path});
  files::require_no_overwrite(input_paths(options, strata), outputs);
  files::require_usable({}, {&path, 1});
}

Evaluation run_eval(const EvalOptions& options) {
  Evaluation result;
  result.options = options;
  const int threads = options.threads > 0 ? options.threads : threads::allowed_cpus();
  threads::with_threads(threads, [&] { evaluate(result); });
  return result;
}

}  // namespace plait::eval
