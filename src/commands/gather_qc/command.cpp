#include "src/commands/gather_qc/command.hpp"

#include <CLI/CLI.hpp>

#include "src/io/files/path_checks.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/qc/qc_files.hpp"

namespace plait::gather_qc {
namespace {

struct Request {
  std::string prefix;
  std::vector<std::string> shards;
};

void gather(const Request& request) {
  qc::GatheredShards gathered = qc::read_shards(request.shards);
  std::vector<std::string> samples;
  samples.reserve(gathered.results.samples.size());
  for (const qc::SampleResults& sample : gathered.results.samples) samples.push_back(sample.name);
  std::vector<std::string> beds;
  for (const std::string& prefix : gathered.prefixes)
    std::ranges::move(qc::bed_paths(prefix, gathered.results), std::back_inserter(beds));
  const std::vector<std::string> outputs = qc::possible_paths(request.prefix, samples);
  files::require_no_overwrite(beds, outputs);
  files::require_usable(beds, outputs);

  qc::QcFiles files(request.prefix, std::move(gathered.results));
  for (int bed = 0; bed < size_of(beds); ++bed) {
    const int sample = bed % size_of(samples);
    regions::each_bed_row(beds[bed], files.plan().contigs,
                          [&](Interval interval, std::string_view state, const std::string& /*place*/) {
                            files.add_run(sample, interval, state);
                          });
  }
  files.close();
  const files::DeferSignals together;
  files.commit();
}

}  // namespace

void add_gather_qc_command(CLI::App& app) {
  const auto request = std::make_shared<Request>();
  CLI::App& command = *app.add_subcommand("gather-qc", "Join the --qc files of a call's shards");
  command.add_option("-O,--output", request->prefix, "The start of the names of the joined files")
      ->type_name("PREFIX")
      ->required();
  command.add_option("shards", request->shards, "What each shard was given as --qc")->type_name("PREFIX")->required();
  command.footer("Example:\n  plait gather-qc -O sample shard1 shard2 shard3");
  command.callback([request] { gather(*request); });
}

}  // namespace plait::gather_qc
