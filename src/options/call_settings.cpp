#include "src/options/call_settings.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <set>

#include "src/options/option_table.hpp"
#include "src/output/vcf_style.hpp"

namespace plait::options {
namespace {

constexpr std::array<std::string_view, 4> kPcrModels = {"none", "conservative", "aggressive", "hostile"};

void set_sexes(CallSettings& settings, std::string_view text) {
  constexpr std::array<std::string_view, 3> kSexes = {"male", "female", kFromReads};
  for (settings.sexes.clear(); !text.empty();) {
    const std::string& sex = settings.sexes.emplace_back(text::take_field(text, ','));
    index_of(sex.substr(sex.rfind('=') + 1), kSexes);
  }
}

/// Nothing for `auto`.
std::optional<Platform> platform_named(std::string_view text) {
  constexpr std::array<std::string_view, 7> kNames = {"short",  "hifi",     "ont",     "illumina",
                                                      "pacbio", "nanopore", kFromReads};
  const int index = index_of(boost::to_lower_copy(std::string(text.substr(text.rfind('=') + 1))), kNames);
  return kNames[index] == kFromReads ? std::nullopt
                                     : std::optional(static_cast<Platform>(index % kPlatformNames.size()));
}

void set_platforms(CallSettings& settings, std::string_view text) {
  for (settings.platforms.clear(); !text.empty();)
    platform_named(settings.platforms.emplace_back(text::take_field(text, ',')));
}

void set_bands(CallSettings& settings, std::string_view text) {
  std::vector<int>& bands = settings.gq_bands;
  for (bands.clear(); !text.empty();) bands.push_back(number_of(text::take_field(text, ','), 1, 100));
  std::ranges::sort(bands);
  bands.erase(std::ranges::unique(bands).begin(), bands.end());
}

void set_omitted_fields(CallSettings& settings, std::string_view text) {
  std::set<std::string_view> fields;
  while (!text.empty())
    fields.insert(output::omittable_fields()[index_of(text::take_field(text, ','), output::omittable_fields())]);
  settings.omitted_fields = {fields.begin(), fields.end()};
}

void set_parts(CallSettings& settings, std::string_view text) {
  for (settings.parts = {}; !text.empty();)
    settings.parts.switch_off(static_cast<model::Part>(index_of(text::take_field(text, ','), model::kPartNames)));
}

std::string parts_off(const CallSettings& settings) {
  std::vector<std::string_view> names;
  for (int part = 0; part < size_of(model::kPartNames); ++part) {
    if (!settings.parts.has(static_cast<model::Part>(part))) names.push_back(model::kPartNames[part]);
  }
  return fmt::format("{}", fmt::join(names, ","));
}

std::vector<Setting> list_settings() {
  using S = CallSettings;
  using enum OptionKind;
  OptionTable<S> table;
  table.shows_defaults = true;
  table.group = "Samples";
  table.add(
      "sample-name", kValue, "NAME", "Call only this SM; or the name for reads that have none",
      [](S& s, std::string_view text) { s.sample_name = text; }, [](const S& s) { return s.sample_name; });
  table.number("ploidy", &S::ploidy, 1, kMaxPloidy, "Chromosomes of each sample");
  table.path("ploidy-regions", &S::ploidy_regions, "BED", "Regions with another ploidy, which stands in column 4");
  table.list("sex", &S::sexes, "[SAMPLE=]male|female|auto", "Set the ploidy of X and Y on GRCh37, GRCh38 or T2T-CHM13",
             set_sexes);
  table.flag("diploid-coding", &S::diploid_coding, "Write haploid calls as homozygous diploid ones");
  table.always_stored = false;
  table.add(
      "contamination", kValue, "FLOAT|auto",
      "The share of reads that are someone else's; default: auto, which estimates it",
      [](S& s, std::string_view text) {
        s.contamination = text == kFromReads ? std::nullopt : std::optional(number_of(text, 0.0, 0.5));
      },
      [](const S& s) { return s.contamination ? fmt::to_string(*s.contamination) : std::string(kFromReads); });
  table.path("ped", &S::pedigree, "FILE", "A pedigree, for Mendelian priors, DQ, and the ploidy of X and Y");
  table.flag("independent-samples", &S::independent_samples,
             "Take no prior from the other samples' allele frequencies and haplotypes");
  table.always_stored = true;

  table.group = "Records";
  table.path("alleles", &S::alleles, "VCF", "Also write a record for each of these sites");
  table.path("dbsnp", &S::dbsnp, "VCF", "Take IDs from this file");
  table.number("max-mnp-distance", &S::max_mnp_distance, 0, 40,
               "Join phased SNPs that are at most this far apart, in the VCF");
  table.number("max-alternate-alleles", &S::max_alternate_alleles, 1, 1000, "Call no more ALTs at one site");
  table.number("min-quality", &S::min_quality, 0.0, 1e6, "Records under this QUAL get the filter LowQual");
  table.flag("passing-only", &S::passing_only, "Leave filtered records out of the VCF");
  table.flag("no-phasing", &S::no_phasing, "Write no phase");
  table.flag("no-spanning-deletions", &S::no_spanning_deletions, "Write REF in place of the * allele");
  table.flag("allele-annotations", &S::allele_annotations, "Add GATK's allele-specific AS_ fields");
  table.flag("sites-only", &S::sites_only, "Leave the samples' columns out of the VCF");
  table.list("gq-bands", &S::gq_bands, "INT,...",
             "The GQs at which a gVCF starts a new block; default: 1 to 60, 70, 80, 90, 99", set_bands);
  table.flag("bp-resolution", &S::bp_resolution, "Give a gVCF a record for each base");
  table.always_stored = false;
  table.add(
      "min-fraction", kValue, "FLOAT", "Also call alleles down to this share of the fragments, and write FORMAT/AF",
      [](S& s, std::string_view text) { s.min_fraction = text == "0" ? 0 : number_of(text, 0.001, 0.5); },
      [](const S& s) { return fmt::to_string(s.min_fraction); });
  table.add(
      "mitochondria", kValue, "CONTIG", "Call this contig as a circle, with heteroplasmy down to 2%",
      [](S& s, std::string_view text) { s.mitochondria = text; }, [](const S& s) { return s.mitochondria; });
  table.flag("floor-blocks", &S::floor_blocks, "Give a gVCF's blocks only GT, DP and the lowest GQ of their band");
  table.flag("strand-counts", &S::strand_counts, "Give the VCF the field SB, as a gVCF has it");
  table.list("omit-fields", &S::omitted_fields, "FIELD,...",
             "Leave these annotations out of the variants' records, as in QD,FORMAT/AD", set_omitted_fields);
  table.always_stored = true;

  table.group = "Reads and model";
  table.always_stored = false;
  table.list("platform", &S::platforms, "[NAME=]auto|short|hifi|ont",
             "The kind of all reads, or of one read group, library or sample; default: auto", set_platforms);
  table.always_stored = true;
  table.number("min-mapping-quality", &S::min_mapping_quality, 0, 254, "Drop reads under this");
  table.number("min-base-quality", &S::min_base_quality, 0, 93, "Bases under this tell nothing");
  table.number("max-reads-per-start", &S::max_reads_per_start, 0, 1'000'000'000,
               "Keep no more of a sample's fragments that start at one base; 0 for all");
  table.flag("keep-duplicates", &S::keep_duplicates, "Count duplicates, flagged or not");
  table.flag("no-soft-clips", &S::no_soft_clips, "Do not use soft-clipped bases");
  table.number("heterozygosity", &S::heterozygosity, 1e-12, 0.5, "The prior of a SNP");
  table.number("indel-heterozygosity", &S::indel_heterozygosity, 1e-12, 0.5, "Scales the learnt priors of indels");
  table.add(
      "pcr-indel-model", kValue, "NAME",
      "The slippage that the fit starts from: none, conservative (default), aggressive or hostile",
      [](S& s, std::string_view text) { s.pcr_indel_model = kPcrModels[index_of(text, kPcrModels)]; },
      [](const S& s) { return s.pcr_indel_model; });
  table.add(
      "without", kList, "PART,...",
      fmt::format("Switch off parts of the model, to see what they are worth: {}", fmt::join(model::kPartNames, ", ")),
      set_parts, parts_off);
  return table.rows;
}

}  // namespace

std::optional<Platform> CallSettings::platform_of(std::string_view group, const LibraryName& library) const {
  std::optional<Platform> found;
  for (const std::string_view entry : platforms) {
    const std::string_view name = entry.substr(0, entry.rfind('='));
    if (name == entry || name == group || name == library.library || name == library.sample)
      found = platform_named(entry);
  }
  return found;
}

int CallSettings::stutter() const {
  constexpr int kPhredPerStep = 4;
  return kPhredPerStep * (index_of(pcr_indel_model, kPcrModels) - 1);
}

std::span<const Setting> all_settings() {
  static const std::vector<Setting> settings = list_settings();
  return settings;
}

}  // namespace plait::options
