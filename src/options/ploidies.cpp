#include "src/options/ploidies.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "plait/error.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::options {
namespace {

/// A sex chromosome of a known build, with its pseudoautosomal regions.
struct SexChromosome {
  const char* build;
  bool is_y;
  int length;
  std::array<Range, 2> pseudoautosomal;
};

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

/// Whether each sample is male. A sex given for one sample overrides that given for all.
std::vector<bool> males_of(std::span<const std::string> sexes, std::span<const std::string> samples) {
  std::map<std::string, std::string> by_sample;
  for (const std::string& text : sexes) {
    const std::size_t equals = text.rfind('=');
    const std::string sample = text.substr(0, equals == std::string::npos ? 0 : equals);
    if (!sample.empty() && std::ranges::count(samples, sample) == 0) {
      throw Error(Fault::kUsage, "--sex " + text, "the reads have no such sample",
                  "Name one of theirs, such as " + samples.front());
    }
    if (const std::string sex = text.substr(equals + 1); by_sample.emplace(sample, sex).first->second != sex) {
      throw Error(Fault::kUsage, "--sex " + text, "the other sex was given too",
                  "Write SAMPLE=male or SAMPLE=female for each sample");
    }
  }
  std::vector<bool> males;
  for (const std::string& sample : samples) {
    const auto given = by_sample.find(by_sample.contains(sample) ? sample : "");
    if (given == by_sample.end())
      throw Error(Fault::kUsage, "--sex", "it gives none for " + sample, "Add --sex " + sample + "=male or =female");
    males.push_back(given->second == "male");
  }
  return males;
}

void set_chromosome(int contig, const SexChromosome& known, const std::vector<bool>& males, model::PloidyMap& map) {
  for (int sample = 0; sample < size_of(males); ++sample) {
    if (males[sample]) {
      map.set(contig, {0, known.length}, sample, 1);
      for (const Range region : known.pseudoautosomal) map.set(contig, region, sample, 2);
    } else if (known.is_y) {
      map.set(contig, {0, known.length}, sample, 0);
    }
  }
}

void set_sexes(const CallSettings& settings, std::span<const Contig> contigs, std::span<const std::string> samples,
               model::PloidyMap& map) {
  constexpr const char* kRemedy = "Give the ploidies with --ploidy-regions";
  if (settings.ploidy != 2) throw Error(Fault::kUsage, "--sex", "it is for diploid samples", kRemedy);
  const std::vector<bool> males = males_of(settings.sexes, samples);
  const char* build = nullptr;
  for (int index = 0; index < size_of(contigs); ++index) {
    const Contig& contig = contigs[index];
    const auto* known = std::ranges::find(kSexChromosomes, contig.length, &SexChromosome::length);
    if (known != kSexChromosomes.end() && !is_named(contig.name, !known->is_y)) {
      set_chromosome(index, *known, males, map);
      build = known->build;
    } else if (is_named(contig.name, false) || is_named(contig.name, true)) {
      throw Error(
          Fault::kUsage, "--sex",
          fmt::format("{} has {} bases, as in none of GRCh37, GRCh38 and T2T-CHM13", contig.name, contig.length),
          kRemedy);
    }
  }
  if (build == nullptr)
    throw Error(Fault::kUsage, "--sex", "the reads' header has no human X or Y chromosome", kRemedy);
  spdlog::info("--sex uses the pseudoautosomal regions of {}", build);
}

int ploidy_in(std::string_view cell, const std::string& place) {
  // No ploidy is in the thousands, so these zeros are decimals rather than a digit group.
  const bool has_decimals = cell.ends_with(".000") || cell.ends_with(",000");
  const i64 ploidy = text::whole_number(cell.substr(0, cell.size() - (has_decimals ? 1 : 0))).value_or(-1);
  if (ploidy < 0 || ploidy > kMaxPloidy) {
    throw Error(Fault::kInput, place, fmt::format("column 4 is no ploidy from 0 to {}: '{}'", kMaxPloidy, cell),
                "Correct it");
  }
  return static_cast<int>(ploidy);
}

void set_regions(const std::string& path, std::span<const Contig> contigs, int samples, model::PloidyMap& map) {
  model::PloidyMap listed(1, -1);
  regions::each_bed_row(path, contigs, [&](Interval interval, std::string_view name, const std::string& place) {
    const int ploidy = ploidy_in(name, place);
    listed.each_stretch(interval.contig, interval.range, [&](Range /*part*/, std::span<const int> earlier) {
      if (earlier[0] >= 0 && earlier[0] != ploidy)
        throw Error(Fault::kInput, place, "the region overlaps one with another ploidy", "Correct one of them");
    });
    listed.set(interval.contig, interval.range, 0, ploidy);
    for (int sample = 0; sample < samples; ++sample) map.set(interval.contig, interval.range, sample, ploidy);
  });
}

}  // namespace

model::PloidyMap ploidies_of(const CallSettings& settings, std::span<const Contig> contigs,
                             std::span<const std::string> samples) {
  model::PloidyMap map(size_of(samples), settings.ploidy);
  if (!settings.sexes.empty()) set_sexes(settings, contigs, samples, map);
  if (!settings.ploidy_regions.empty()) set_regions(settings.ploidy_regions, contigs, size_of(samples), map);
  return map;
}

}  // namespace plait::options
