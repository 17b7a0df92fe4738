#include "src/options/run_options.hpp"

#include <spdlog/spdlog.h>

#include <map>

#include "plait/detail/types/tile.hpp"
#include "src/io/text/fields.hpp"
#include "src/io/text/path_list.hpp"
#include "src/options/option_values.hpp"
#include "src/threads/resources.hpp"

namespace plait::options {
namespace {

using Text = std::string_view;

void set_shard(CallOptions& options, Text text) {
  constexpr int kMaxShards = 100'000;
  if (text.find('/') == Text::npos) throw std::invalid_argument(fmt::format("'{}' is not I/N, as in 2/8", text));
  const Text index = text::take_field(text, '/');
  options.shards = number_of(text, 1, kMaxShards);
  options.shard = number_of(index, 1, options.shards) - 1;
}

std::vector<RunOption> list_run_options() {
  using O = CallOptions;
  using Kind = RunOption::Kind;
  using Names = std::array<Text, 3>;
  constexpr int kAny = std::numeric_limits<int>::max();
  std::vector<RunOption> all;
  RunOption::Scope scope = RunOption::Scope::kCaller;
  const auto add = [&](const char* name, Kind kind, const char* type_name, const char* help,
                       decltype(RunOption::set) set) {
    all.push_back({name, kind, scope, "Options", type_name, help, std::move(set)});
  };
  const auto path = [&](const char* name, std::string O::* member, const char* type_name, const char* help) {
    add(name, Kind::kValue, type_name, help, [=](O& o, Text text) { o.*member = text; });
  };
  const auto flag = [&](const char* name, bool O::* member, const char* help) {
    add(name, Kind::kFlag, "", help, [=](O& o, Text text) { o.*member = flag_of(text); });
  };
  const auto number = [&](const char* name, int O::* member, int low, int high, const char* help) {
    add(name, Kind::kValue, "INT", help, [=](O& o, Text text) { o.*member = number_of(text, low, high); });
  };

  path("model", &O::model, "VCF", "Take the error model from the header of an earlier output, instead of learning it");
  add("read-index", Kind::kRepeated, "FILE", "The index of each input, if it does not lie beside it",
      [](O& o, Text text) { o.read_indexes.emplace_back(text); });
  add("device", Kind::kValue, "auto|cpu|gpu", "Where to assemble and score; auto takes a GPU if there is one",
      [](O& o, Text text) { o.device = static_cast<DeviceChoice>(index_of(text, Names{"auto", "cpu", "gpu"})); });
  add("gpu", Kind::kValue, "INT", "Which of the visible cards to use; default: 0",
      [](O& o, Text text) { o.card.index = number_of(text, 0, kAny); });
  add("gpu-memory", Kind::kValue, "GB", "The most that plait takes of the card; default: what is free",
      [](O& o, Text text) { o.card.max_bytes = static_cast<std::size_t>(number_of(text, 1.2, 1e4) * 1e9); });
  add("read-on", Kind::kValue, "auto|host|device",
      "Where BAM files are inflated and decoded; auto takes the GPU, if one is in use",
      [](O& o, Text text) { o.reader = static_cast<ReaderChoice>(index_of(text, Names{"auto", "host", "device"})); });
  number("threads", &O::threads, 1, threads::kMaxThreads, "Default: the CPUs that the job is allowed");
  add("log-level", Kind::kValue, "info|warning|error", "The least that is logged; default: info",
      [](O& /*o*/, Text text) {
        spdlog::default_logger()->set_level(
            std::array{spdlog::level::info, spdlog::level::warn,
                       spdlog::level::err}[index_of(text, Names{"info", "warning", "error"})]);
      });
  flag("intersect-intervals", &O::intersect_regions, "Take what all -L share, not all that any has");
  add("exclude-intervals", Kind::kRepeated, "REGION|FILE",
      "Or -XL: leave out the records that start in these; may be repeated",
      [](O& o, Text text) { o.excluded.emplace_back(text); });
  number("interval-padding", &O::padding, 0, kAny, "Or -ip: bases to add on both sides of each interval");
  add("interval-exclusion-padding", Kind::kValue, "INT", "The padding of -XL alone; default: that of -ip",
      [](O& o, Text text) { o.exclusion_padding = number_of(text, 0, kAny); });
  for (const Setting& setting : all_settings()) {
    const Kind plain = setting.kind == Setting::Kind::kFlag ? Kind::kFlag : Kind::kValue;
    all.push_back({setting.name, setting.kind == Setting::Kind::kList ? Kind::kList : plain, scope, setting.group,
                   setting.type_name, setting.help, [&setting](O& o, Text text) {
                     setting.set(o, text);
                     o.chosen.insert(setting.name);
                   }});
  }

  scope = RunOption::Scope::kRun;
  path("output", &O::output, "FILE", ".vcf, .vcf.gz or .bcf; - for standard output");
  add("index", Kind::kValue, "none|compressed|all",
      "Which outputs get an index; default: compressed. A plain VCF gets GATK's .idx", [](O& o, Text text) {
        o.indexing = std::array{vcf::Indexing::kNone, vcf::Indexing::kCompressed,
                                vcf::Indexing::kAll}[index_of(text, Names{"none", "compressed", "all"})];
      });
  path("stats", &O::stats, "FILE", "Write counts, times and memory as JSON");
  path("bam-output", &O::bam_output, "BAM", "Write the haplotypes and the reads realigned to them, for IGV");
  flag("no-bam-index", &O::no_bam_index, "Leave --bam-output without an index");
  path("capped-windows", &O::capped_windows, "BED", "List the windows that reached a limit");
  number("tile-size", &O::tile_size, 1, kMaxTileBases,
         "Bases in a unit of work; changes memory and speed, never records");

  scope = RunOption::Scope::kCall;
  path("gvcf", &O::gvcf, "FILE", "Write a gVCF of one sample, beside the VCF or alone");
  add("shard", Kind::kValue, "I/N",
      "Call the I-th of N parts of equal work; in order, their records are those of one run", set_shard);
  flag("model-only", &O::model_only, "Write the header alone, for --model");
  return all;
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

CallOptions options_of(const CallRequest& request) {
  if (request.reference.empty() || request.reads.empty() || std::ranges::count(request.reads, "") > 0)
    throw Error(Fault::kUsage, "plait call", "the reference and the reads are required", "Name their files");
  CallOptions options;
  options.reference = request.reference;
  options.reads = request.reads;
  options.regions = request.regions;
  options.command_line = request.command_line;
  std::map<std::string, std::string> so_far;
  for (const auto& [name, text] : request.options) {
    const auto option = std::ranges::find(all_run_options(), name, &RunOption::name);
    if (option == all_run_options().end())
      throw Error(Fault::kUsage, "--" + name, "there is no such option", "See plait call --help");
    std::string& value = so_far[name];
    if (option->kind != RunOption::Kind::kList) value.clear();
    value.append(value.empty() ? "" : ",").append(text);
    try {
      option->set(options, value);
    } catch (const std::invalid_argument& error) {
      throw Error(Fault::kUsage, "--" + name, error.what(), "See --help");
    }
  }
  expand_lists(options.reads, options.path_lists);
  expand_lists(options.read_indexes, options.path_lists);
  return options;
}

}  // namespace plait::options
