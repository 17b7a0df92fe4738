#include "src/qc/shard_file.hpp"

#include <spdlog/fmt/fmt.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "plait/error.hpp"
#include "plait/version.hpp"
#include "src/io/files/path_checks.hpp"

template <>
struct nlohmann::adl_serializer<std::optional<int>> {
  static void to_json(json& to, std::optional<int> value) { to = value ? json(*value) : json(); }
  static void from_json(const json& from, std::optional<int>& value) {
    value = from.is_null() ? std::nullopt : std::optional(from.get<int>());
  }
};

// The library finds these in the namespace of each type.
namespace plait {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Interval, contig, range)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Contig, name, length)
namespace callable {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StateRun, range, state)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LibraryCounts, bases, reads, duplicates)
}  // namespace callable
namespace model {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SampleChecks, contamination, x_percent, y_percent, foreign_groups)
}  // namespace model
namespace learning {
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Finding, level, kind, text)
}  // namespace learning
}  // namespace plait

namespace plait::qc {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Target, interval, name)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Plan, contigs, targets, parts, bases_before)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Depths, length, sum, min, max)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(StateCounts, bases, absent)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ContigTally, depths, histogram, n_bases)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(RegionTally, depths, states, gaps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(VariantTally, records, het, hom_alt, transitions, transversions, balance)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Tally, contigs, chart, parts, states, libraries, variants)
// A sample's tally is stored apart, so that all shards of a run have the same `run`.
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(SampleResults, name, libraries, checks, findings)

namespace {

using nlohmann::json;

class Gatherer {
 public:
  void add(const std::string& prefix) {
    const std::string path = prefix + kShardEnding;
    files::require_usable(std::array{path}, {});
    try {
      add(prefix, json::from_cbor(std::ifstream(path, std::ios::binary)));
    } catch (const json::exception&) {
      throw Error(Fault::kInput, path, "it is damaged, or not from plait call --shard --qc", "Call that shard again");
    }
  }

  GatheredShards finish() {
    for (int index = 0; index < run_["shards"]; ++index) {
      if (!shards_.contains(index))
        throw Error(Fault::kInput, "plait gather-qc",
                    fmt::format("shard {}/{} is missing", index + 1, run_["shards"].get<int>()), "Name all shards");
      const auto& [prefix, tallies] = shards_[index];
      if (tallies.at(0).states.total() > 0) gathered_.prefixes.push_back(prefix);
      for (std::size_t sample = 0; sample < tallies.size(); ++sample)
        gathered_.results.samples.at(sample).tally.add(tallies[sample]);
    }
    return std::move(gathered_);
  }

 private:
  void add(const std::string& prefix, const json& file) {
    const auto reject = [&](const std::string& cause) {
      throw Error(Fault::kInput, prefix + kShardEnding, cause, "Name each shard of one run once");
    };
    if (file.at("version") != kVersion) reject("another version of plait wrote it");
    if (shards_.empty()) {
      run_ = file.at("run");
      gathered_.results = {file.at("command"), file.at("settings"), run_.at("plan"), run_.at("samples")};
    }
    if (file.at("settings") != gathered_.results.settings) reject("it was called with other settings than the first");
    if (file.at("run") != run_) reject("its samples, regions, model or number of shards are not those of the first");
    if (!shards_.emplace(file.at("shard"), std::pair(prefix, file.at("tallies").get<std::vector<Tally>>())).second)
      reject("that shard was already named");
  }

  json run_;
  std::map<int, std::pair<std::string, std::vector<Tally>>> shards_;
  GatheredShards gathered_;
};

}  // namespace

std::string shard_bytes(Shard shard, const Results& results) {
  json file = {{"version", kVersion},
               {"command", results.command_line},
               {"settings", results.settings},
               {"run", {{"shards", shard.count}, {"plan", results.plan}, {"samples", results.samples}}},
               {"shard", shard.index}};
  for (const SampleResults& sample : results.samples) file["tallies"].push_back(sample.tally);
  std::string bytes;
  json::to_cbor(file, bytes);
  return bytes;
}

GatheredShards read_shards(std::span<const std::string> prefixes) {
  Gatherer gatherer;
  for (const std::string& prefix : prefixes) gatherer.add(prefix);
  return gatherer.finish();
}

}  // namespace plait::qc
