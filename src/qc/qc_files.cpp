#include "src/qc/qc_files.hpp"

#include <spdlog/spdlog.h>

#include <filesystem>

#include "plait/error.hpp"
#include "src/qc/json_files.hpp"
#include "src/qc/page.hpp"
#include "src/qc/tables.hpp"

namespace plait::qc {
namespace {

constexpr const char* kBedEnding = ".callable.bed.gz";

struct RunFile {
  const char* ending;
  std::string (*content)(const Results&);
};
constexpr std::array<RunFile, 3> kRunFiles = {
    {{".qc.json", summary_json}, {".qc_mqc.json", multiqc_json}, {".qc.html", page_of}}};

struct SampleFile {
  const char* ending;
  std::string (*content)(const Plan&, const Tally&);
  bool needs_targets;
};
constexpr std::array<SampleFile, 5> kSampleFiles = {{{".mosdepth.summary.txt", mosdepth_summary, false},
                                                     {".mosdepth.global.dist.txt", mosdepth_distribution, false},
                                                     {".mosdepth.region.dist.txt", mosdepth_distribution, true},
                                                     {".targets.tsv", targets_table, true},
                                                     {".genes.tsv", genes_table, true}}};

/// One of several samples has its name in the path. Percent-encoding keeps that in one folder, and apart from the
/// others.
std::string sample_prefix(const std::string& prefix, const std::string& sample, std::size_t samples) {
  if (samples == 1) return prefix;
  std::string path = prefix + ".";
  for (const char c : sample) {
    const bool is_plain =
        std::isalnum(static_cast<u8>(c)) != 0 || std::string_view("-_.+").find(c) != std::string_view::npos;
    path += is_plain ? std::string(1, c) : fmt::format("%{:02X}", static_cast<u8>(c));
  }
  return path;
}

}  // namespace

std::vector<std::string> possible_paths(const std::string& prefix, std::span<const std::string> samples) {
  if (prefix.ends_with('/') || prefix == "-")
    throw Error(Fault::kUsage, prefix, "the prefix of the QC files has no name", "Give one such as qc/sample");
  std::vector<std::string> paths;
  paths.reserve(kRunFiles.size());
  for (const RunFile& file : kRunFiles) paths.push_back(prefix + file.ending);
  paths.push_back(prefix + kShardEnding);
  for (const std::string& sample : samples) {
    const std::string own = sample_prefix(prefix, sample, samples.size());
    paths.insert(paths.end(), {own + kBedEnding, own + kBedEnding + ".tbi", own + kBedEnding + ".csi"});
    for (const SampleFile& file : kSampleFiles) paths.push_back(own + file.ending);
  }
  return paths;
}

std::vector<std::string> bed_paths(const std::string& prefix, const Results& results) {
  std::vector<std::string> paths;
  paths.reserve(results.samples.size());
  for (const SampleResults& sample : results.samples)
    paths.push_back(sample_prefix(prefix, sample.name, results.samples.size()) + kBedEnding);
  return paths;
}

QcFiles::QcFiles(std::string prefix, Results results, std::optional<Shard> shard)
    : prefix_(std::move(prefix)), results_(std::move(results)), shard_(shard) {
  for (const std::string& path : bed_paths(prefix_, results_)) beds_.emplace_back(path, results_.plan.contigs);
}

void QcFiles::add(const SegmentSurvey& survey) {
  results_.samples[survey.sample()].tally.add(survey.tally());
  for (const auto& [range, state] : survey.runs())
    add_run(survey.sample(), {survey.contig(), range}, callable::name_of(state));
}

void QcFiles::close() {
  for (regions::BedWriter& bed : beds_) bed.close();
  if (shard_) {
    write(prefix_ + kShardEnding, shard_bytes(*shard_, results_));
    return;
  }
  std::vector<std::string> names;
  std::vector<std::vector<learning::Finding>> findings;
  for (const SampleResults& sample : results_.samples) {
    names.push_back(sample.name);
    findings.push_back(coverage_findings(plan(), sample.tally));
    for (const auto& [ending, content, needs_targets] : kSampleFiles) {
      const std::string path = sample_prefix(prefix_, sample.name, results_.samples.size()) + ending;
      if (!needs_targets || !plan().targets.empty()) {
        write(path, content(plan(), sample.tally));
      } else if (std::filesystem::exists(path)) {
        spdlog::warn("{} is not from this run, which has no targets: remove it", path);
      }
    }
  }
  learning::log_findings(names, findings);
  for (const auto& [ending, content] : kRunFiles) write(prefix_ + ending, content(results_));
}

void QcFiles::commit() {
  for (regions::BedWriter& bed : beds_) bed.commit();
  for (files::PendingFile& file : files_) file.commit();
}

}  // namespace plait::qc
