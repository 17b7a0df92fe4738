#include "callers/model/sex_chromosomes.hpp"

#include <algorithm>

namespace plait::model {
namespace {

constexpr std::array<SexChromosome, 6> kSexChromosomes = {{
    {"GRCh37", false, 155'270'560, {{{60'000, 2'699'520}, {154'931'043, 155'260'560}}}},
    {"GRCh37", true, 59'373'566, {{{10'000, 2'649'520}, {59'034'049, 59'363'566}}}},
    {"GRCh38", false, 156'040'895, {{{10'000, 2'781'479}, {155'701'382, 156'030'895}}}},
    {"GRCh38", true, 57'227'415, {{{10'000, 2'781'479}, {56'887'902, 57'217'415}}}},
    {"T2T-CHM13", false, 154'259'566, {{{0, 2'394'410}, {153'925'834, 154'259'566}}}},
    {"T2T-CHM13", true, 62'460'029, {{{0, 2'458'320}, {62'122'809, 62'460'029}}}},
}};

bool is_named(const std::string& name, bool y) {
  return y ? name == "Y" || name == "chrY" : name == "X" || name == "chrX";
}

}  // namespace

std::optional<SexChromosome> sex_chromosome(const Contig& contig) {
  const auto* known = std::ranges::find(kSexChromosomes, contig.length, &SexChromosome::length);
  if (known != kSexChromosomes.end() && !is_named(contig.name, !known->is_y)) return *known;
  if (!is_named(contig.name, false) && !is_named(contig.name, true)) return {};
  return SexChromosome{nullptr, is_named(contig.name, true), contig.length, {}};
}

bool is_mitochondrial(std::string_view contig) {
  constexpr std::array<std::string_view, 5> kNames = {"M", "MT", "chrM", "chrMT", "NC_012920.1"};
  return std::ranges::count(kNames, contig) > 0;
}

}  // namespace plait::model
