#include "src/options/ploidies.hpp"

#include <spdlog/spdlog.h>

#include <algorithm>

#include "callers/model/sex_chromosomes.hpp"
#include "plait/error.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/io/text/table_cells.hpp"

namespace plait::options {
namespace {

using cohort::Sex;
using model::sex_chromosome;
using model::SexChromosome;

/// Male, female or auto for each sample. A sex given for one sample overrides that given for all.
std::vector<std::string> sex_options(std::span<const std::string> sexes, std::span<const std::string> samples) {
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
  std::vector<std::string> result;
  for (const std::string& sample : samples) {
    const auto given = by_sample.find(by_sample.contains(sample) ? sample : "");
    if (given == by_sample.end())
      throw Error(Fault::kUsage, "--sex", "it gives none for " + sample, "Add --sex " + sample + "=male or =female");
    result.push_back(given->second);
  }
  return result;
}

/// `auto` is unknown.
std::vector<Sex> sexes_of(std::span<const std::string> sexes, std::span<const std::string> samples) {
  std::vector<Sex> result(samples.size(), Sex::kUnknown);
  for (int sample = 0; const std::string& sex : sex_options(sexes, samples)) {
    if (sex != kFromReads) result[sample] = sex == "male" ? Sex::kMale : Sex::kFemale;
    ++sample;
  }
  return result;
}

void set_copies(int contig, const SexChromosome& known, int sample, int copies, model::PloidyMap& map) {
  map.set(contig, {0, known.length}, sample, copies);
  for (const Range region : known.pseudoautosomal) map.set(contig, region, sample, copies > 0 ? 2 : 0);
}

void set_chromosome(int contig, const SexChromosome& known, std::span<const Sex> sexes, model::PloidyMap& map) {
  for (int sample = 0; sample < size_of(sexes); ++sample) {
    if (sexes[sample] == Sex::kMale) set_copies(contig, known, sample, 1, map);
    if (sexes[sample] == Sex::kFemale && known.is_y) set_copies(contig, known, sample, 0, map);
  }
}

/// A third copy is called as in a trisomy. Y is left without calls only beside two X, since the depth of Y is less
/// sure.
void set_karyotype(std::span<const Contig> contigs, int sample, model::Karyotype karyotype, model::PloidyMap& map) {
  for (int index = 0; index < size_of(contigs); ++index) {
    const std::optional<SexChromosome> known = sex_chromosome(contigs[index]);
    if (!known || known->build == nullptr) continue;
    const int y = karyotype.is_male().value_or(true) ? 1 : 0;
    set_copies(index, *known, sample, known->is_y ? y : std::min(karyotype.x, 2), map);
  }
}

void set_pedigree_sexes(std::span<const Contig> contigs, std::span<const Sex> sexes, model::PloidyMap& map) {
  for (int index = 0; index < size_of(contigs); ++index) {
    if (const std::optional<SexChromosome> found = sex_chromosome(contigs[index]))
      set_chromosome(index, *found, sexes, map);
  }
}

void set_sexes(const CallSettings& settings, std::span<const Contig> contigs, std::span<const std::string> samples,
               std::span<const Sex> in_pedigree, model::PloidyMap& map) {
  constexpr const char* kRemedy = "Give the ploidies with --ploidy-regions";
  if (settings.ploidy != 2) throw Error(Fault::kUsage, "--sex", "it is for diploid samples", kRemedy);
  const std::vector<Sex> sexes = sexes_of(settings.sexes, samples);
  for (std::size_t sample = 0; sample < in_pedigree.size(); ++sample) {
    if (in_pedigree[sample] != Sex::kUnknown && sexes[sample] != Sex::kUnknown && in_pedigree[sample] != sexes[sample])
      throw Error(Fault::kUsage, "--sex", "the pedigree gives " + samples[sample] + " the other sex",
                  "Correct one of them");
  }
  if (std::ranges::count(sexes, Sex::kUnknown) == size_of(sexes)) return;
  const char* build = nullptr;
  for (int index = 0; index < size_of(contigs); ++index) {
    const Contig& contig = contigs[index];
    const std::optional<SexChromosome> known = sex_chromosome(contig);
    if (known && known->build != nullptr) {
      set_chromosome(index, *known, sexes, map);
      build = known->build;
    } else if (known) {
      throw Error(
          Fault::kUsage, "--sex",
          fmt::format("{} has {} bases, as in none of GRCh37, GRCh38 and T2T-CHM13", contig.name, contig.length),
          kRemedy);
    }
  }
  if (build == nullptr) throw Error(Fault::kUsage, "--sex", "there is no human X or Y chromosome", kRemedy);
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

void set_regions(const std::string& path, std::span<const Contig> contigs, model::PloidyMap& map) {
  model::PloidyMap listed(1, -1);
  regions::each_bed_row(path, contigs, [&](Interval interval, std::string_view name, const std::string& place) {
    const int ploidy = ploidy_in(name, place);
    listed.each_stretch(interval.contig, interval.range, [&](Range /*part*/, std::span<const int> earlier) {
      if (earlier[0] >= 0 && earlier[0] != ploidy)
        throw Error(Fault::kInput, place, "the region overlaps one with another ploidy", "Correct one of them");
    });
    listed.set(interval.contig, interval.range, 0, ploidy);
    map.fix(interval, ploidy);
  });
}

}  // namespace

model::PloidyMap ploidies_of(const CallSettings& settings, std::span<const Contig> contigs,
                             std::span<const std::string> samples, const Pedigree& pedigree) {
  model::PloidyMap map(size_of(samples), settings.ploidy);
  if (!settings.pedigree.empty() && settings.ploidy != 2)
    throw Error(Fault::kUsage, "--ped", "it is for diploid samples", "Leave out --ploidy");
  for (const Contig& contig : contigs) {
    const std::optional<SexChromosome> found = settings.pedigree.empty() ? std::nullopt : sex_chromosome(contig);
    if (found && found->build == nullptr && settings.ploidy_regions.empty())
      spdlog::warn(
          "{} is of no known build, so all of it is haploid in males. Give any pseudoautosomal regions ploidy 2 with "
          "--ploidy-regions",
          contig.name);
  }
  set_pedigree_sexes(contigs, pedigree.sexes, map);
  if (!settings.sexes.empty()) set_sexes(settings, contigs, samples, pedigree.sexes, map);
  if (!settings.ploidy_regions.empty()) set_regions(settings.ploidy_regions, contigs, map);
  return map;
}

std::vector<SexClaim> sex_claims(const CallSettings& settings, std::span<const std::string> samples,
                                 const Pedigree& pedigree) {
  std::vector<SexClaim> claims(samples.size());
  const std::vector<Sex> given = settings.sexes.empty() ? std::vector<Sex>() : sexes_of(settings.sexes, samples);
  for (std::size_t sample = 0; sample < claims.size(); ++sample) {
    SexClaim& claim = claims[sample];
    if (sample < pedigree.sexes.size()) claim.sex = pedigree.sexes[sample];
    if (!given.empty() && given[sample] != Sex::kUnknown) claim.sex = given[sample];
    claim.is_auto = !given.empty() && claim.sex == Sex::kUnknown;
  }
  return claims;
}

void set_inferred_sexes(std::span<const Contig> contigs, std::span<const SexClaim> claims,
                        const model::LearntModel& model, model::PloidyMap& map) {
  for (int sample = 0; sample < size_of(claims); ++sample) {
    const std::optional<model::Karyotype> karyotype = model.samples[sample].checks.karyotype();
    if (claims[sample].is_auto && karyotype) set_karyotype(contigs, sample, *karyotype, map);
  }
  if (std::ranges::any_of(claims, &SexClaim::is_auto)) map.restore_fixed();
}

cohort::Cohort cohort_of(const CallSettings& settings, std::span<const Contig> contigs, const Pedigree& pedigree) {
  cohort::Cohort cohort;
  cohort.families = pedigree.families;
  cohort.independent_samples = settings.independent_samples;
  cohort.min_quality = settings.min_quality;
  cohort.max_alternate_alleles = settings.max_alternate_alleles;
  cohort.spanning_deletions = !settings.no_spanning_deletions;
  cohort.allele_annotations = settings.allele_annotations;
  if (cohort.families.empty()) return cohort;
  set_pedigree_sexes(contigs, std::array{Sex::kMale, Sex::kFemale}, cohort.ploidy_by_sex);
  if (!settings.ploidy_regions.empty()) set_regions(settings.ploidy_regions, contigs, cohort.ploidy_by_sex);
  for (int index = 0; index < size_of(contigs); ++index) {
    if (!model::is_mitochondrial(contigs[index].name)) continue;
    for (const int sex : {0, 1}) cohort.ploidy_by_sex.set(index, {0, contigs[index].length}, sex, 0);
  }
  return cohort;
}

}  // namespace plait::options
