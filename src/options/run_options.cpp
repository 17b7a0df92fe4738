#include "src/options/run_options.hpp"

#include <spdlog/spdlog.h>

#include <map>

#include "plait/detail/types/tile.hpp"
#include "src/io/text/path_list.hpp"
#include "src/options/option_table.hpp"
#include "src/threads/resources.hpp"

namespace plait::options {
namespace {

using Text = std::string_view;
using Names = std::array<Text, 3>;

void set_shard(CallOptions& options, Text text) {
  constexpr int kMaxShards = 100'000;
  if (text.find('/') == Text::npos) throw std::invalid_argument(fmt::format("'{}' is not I/N, as in 2/8", text));
  const Text index = text::take_field(text, '/');
  options.shards = number_of(text, 1, kMaxShards);
  options.is_shard = true;
  options.shard = number_of(index, 1, options.shards) - 1;
}

void set_log_level(CallOptions& /*options*/, Text text) {
  constexpr std::array kLevels = {spdlog::level::info, spdlog::level::warn, spdlog::level::err};
  spdlog::default_logger()->set_level(kLevels[index_of(text, Names{"info", "warning", "error"})]);
}

std::vector<RunOption> list_run_options() {
  using O = CallOptions;
  using enum OptionKind;
  constexpr int kAny = std::numeric_limits<int>::max();
  OptionTable<O> table;

  table.path("model", &O::model, "VCF",
             "Take the error model from the header of an earlier output, instead of learning it");
  table.add("read-index", kRepeated, "FILE", "The index of each input, if it does not lie beside it",
            [](O& o, Text text) { o.read_indexes.emplace_back(text); });
  table.add("device", kValue, "auto|cpu|gpu", "Where to assemble and score; auto takes a GPU if there is one",
            [](O& o, Text text) { o.device = static_cast<DeviceChoice>(index_of(text, Names{"auto", "cpu", "gpu"})); });
  table.add("gpu", kValue, "INT", "Which of the visible GPUs to use; default: 0",
            [](O& o, Text text) { o.gpu_options.index = number_of(text, 0, kAny); });
  table.add(
      "gpu-memory", kValue, "GB", "The most that plait takes of the GPU; default: what is free",
      [](O& o, Text text) { o.gpu_options.max_bytes = static_cast<std::size_t>(number_of(text, 1.2, 1e4) * 1e9); });
  table.add("read-on", kValue, "auto|host|device",
            "Where BAM and CRAM files are decoded; auto takes the GPU, if one is in use", [](O& o, Text text) {
              o.reader = static_cast<ReaderChoice>(index_of(text, Names{"auto", "host", "device"}));
            });
  table.add("genotype-on", kValue, "auto|host|device",
            "Where windows are genotyped; auto takes the GPU when the host has no core to spare", [](O& o, Text text) {
              o.genotyper_place = static_cast<GenotyperChoice>(index_of(text, Names{"auto", "host", "device"}));
            });
  table.number("threads", &O::threads, 1, threads::kMaxThreads, "Default: the CPUs that the job is allowed");
  table.add("log-level", kValue, "info|warning|error", "The least that is logged; default: info", set_log_level);
  table.flag("intersect-intervals", &O::intersect_regions, "Take what all -L share, not all that any has");
  table.add("exclude-intervals", kRepeated, "REGION|FILE",
            "Or -XL: leave out the records that start in these; may be repeated",
            [](O& o, Text text) { o.excluded.emplace_back(text); });
  table.number("interval-padding", &O::padding, 0, kAny, "Or -ip: bases to add on both sides of each interval");
  table.add("interval-exclusion-padding", kValue, "INT", "The padding of -XL alone; default: that of -ip",
            [](O& o, Text text) { o.exclusion_padding = number_of(text, 0, kAny); });
  for (const Setting& setting : all_settings()) {
    const auto set = [&setting](O& o, Text text) {
      setting.set(o, text);
      o.chosen.insert(setting.name);
    };
    table.rows.push_back(
        {setting.name, setting.kind, setting.scope, setting.group, setting.type_name, setting.help, set, {}});
  }

  table.scope = OptionScope::kRun;
  table.path("output", &O::output, "FILE", ".vcf, .vcf.gz or .bcf; - for standard output");
  table.add("index", kValue, "none|compressed|all",
            "Which outputs get an index; default: compressed. A plain VCF gets GATK's .idx", [](O& o, Text text) {
              o.indexing = static_cast<vcf::Indexing>(index_of(text, Names{"none", "compressed", "all"}));
            });
  table.path("stats", &O::stats, "FILE", "Write counts, times and memory as JSON");
  table.path("bam-output", &O::bam_output, "BAM", "Write the haplotypes and the reads realigned to them, for IGV");
  table.flag("no-bam-index", &O::no_bam_index, "Leave --bam-output and --haplotag without an index");
  table.path("capped-windows", &O::capped_windows, "BED", "List the windows that reached a limit");
  table.number("tile-size", &O::tile_size, 1, kMaxTileBases,
               "Bases in a unit of work; changes memory and speed, never records");

  table.scope = OptionScope::kCall;
  table.path("gvcf", &O::gvcf, "FILE", "Write a gVCF of one sample, beside the VCF or alone");
  table.path("qc", &O::qc, "PREFIX",
             "Write the callable bases, depths, sample checks and a report, as PREFIX.qc.html and others");
  table.path("haplotag", &O::haplotag, "BAM",
             "Write the reads with the tags HP and PS of their haplotype and phase set");
  table.add("shard", kValue, "I/N",
            "Call the I-th of N parts of equal work; in order, their records are those of one run", set_shard);
  table.flag("model-only", &O::model_only, "Write the header alone, for --model");
  return table.rows;
}

/// Replaces each list among `paths` with the files that it names, and adds it to `lists`.
void expand_lists(std::vector<std::string>& paths, std::vector<std::string>& lists) {
  for (const std::string& path : std::exchange(paths, {})) {
    if (text::is_path_list(path)) {
      std::ranges::move(text::read_path_list(lists.emplace_back(path)), std::back_inserter(paths));
    } else {
      paths.push_back(path);
    }
  }
}

}  // namespace

std::span<const RunOption> all_run_options() {
  static const std::vector<RunOption> options = list_run_options();
  return options;
}

void set_options(const NamedValues& values, CallOptions& options) {
  std::map<std::string, std::string> so_far;
  for (const auto& [name, text] : values) {
    const auto option = std::ranges::find(all_run_options(), name, &RunOption::name);
    if (option == all_run_options().end())
      throw Error(Fault::kUsage, "--" + name, "there is no such option", "See plait call --help");
    std::string& value = so_far[name];
    if (option->kind != OptionKind::kList) value.clear();
    value.append(value.empty() ? "" : ",").append(text);
    try {
      option->set(options, value);
    } catch (const std::invalid_argument& error) {
      throw Error(Fault::kUsage, "--" + name, error.what(), "See --help");
    }
  }
}

CallOptions options_of(const CallRequest& request) {
  if (request.reference.empty() || request.reads.empty() || std::ranges::count(request.reads, "") > 0)
    throw Error(Fault::kUsage, "plait call", "the reference and the reads are required", "Name their files");
  CallOptions options;
  options.reference = request.reference;
  options.reads = request.reads;
  options.regions = request.regions;
  options.command_line = request.command_line;
  set_options(request.options, options);
  expand_lists(options.reads, options.path_lists);
  expand_lists(options.read_indexes, options.path_lists);
  return options;
}

}  // namespace plait::options
