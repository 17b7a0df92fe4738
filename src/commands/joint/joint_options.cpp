#include "callers/cohort/cohort.hpp"

#include "src/commands/joint/job.hpp"
#include "src/options/option_table.hpp"

namespace plait::joint {
namespace {

/// With the help that differs from that of `call`.
constexpr std::array<std::pair<std::string_view, std::string_view>, 27> kSharedOptions = {{
    {"output", ""},
    {"index", ""},
    {"shard", "Genotype the I-th of N parts of equal length; in order, their records are those of one run"},
    {"stats", "Write the counts of samples, records and cut alleles, the time and the memory as JSON"},
    {"threads", ""},
    {"log-level", ""},
    {"intersect-intervals", ""},
    {"exclude-intervals", ""},
    {"interval-padding", ""},
    {"interval-exclusion-padding", ""},
    {"ped", ""},
    {"independent-samples", ""},
    {"sex", "Take males' diploid calls on X and Y of GRCh37, GRCh38 or T2T-CHM13 as haploid"},
    {"ploidy-regions", "Regions where diploid calls are taken as haploid, with 1 in column 4, or left so, with 2"},
    {"diploid-coding", ""},
    {"dbsnp", ""},
    {"max-alternate-alleles", "Keep no more ALTs at one site, at most 63; default: 31, or 63 with --local-alleles"},
    {"min-quality", ""},
    {"passing-only", ""},
    {"no-spanning-deletions", ""},
    {"allele-annotations", "Add GATK's allele-specific AS_ fields, from gVCFs that have them"},
    {"sites-only", ""},
    {"strand-counts", ""},
    {"omit-fields", ""},
    {"no-phasing", ""},
    {"heterozygosity", ""},
    {"indel-heterozygosity", "Scales the priors of indels; default: 0.000125"},
}};

}  // namespace

std::span<const options::RunOption> shared_options() {
  static const std::vector<options::RunOption> shared = [] {
    std::vector<options::RunOption> rows;
    for (const auto& [name, help] : kSharedOptions) {
      rows.push_back(*std::ranges::find(options::all_run_options(), name, &options::RunOption::name));
      if (!help.empty()) rows.back().help = help;
    }
    return rows;
  }();
  return shared;
}

JointOptions options_of(const JointRequest& request) {
  if (request.gvcfs.empty() || std::ranges::count(request.gvcfs, "") > 0)
    throw Error(Fault::kUsage, "plait joint", "a gVCF is required", "Name its file with -V");
  JointOptions result;
  result.reference = request.reference;
  result.gvcfs = request.gvcfs;
  result.regions = request.regions;
  result.command_line = request.command_line;
  options::NamedValues shared;
  for (const auto& [name, value] : request.options) {
    if (name == "qc") {
      result.qc_prefix = value;
    } else if (name == "local-alleles" && (value == "true" || value == "false")) {
      result.local_alleles = value == "true";
    } else if (std::ranges::count(shared_options(), name, &options::RunOption::name) > 0) {
      shared.emplace_back(name, value);
    } else {
      throw Error(Fault::kUsage, "--" + name, "there is no such option, or it cannot be '" + value + "'",
                  "See plait joint --help");
    }
  }
  options::set_options(shared, result);
  if (result.local_alleles && !result.chosen.contains("max-alternate-alleles"))
    result.max_alternate_alleles = cohort::kMaxAlternates;
  return result;
}

}  // namespace plait::joint
