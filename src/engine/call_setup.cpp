#include "src/engine/call_setup.hpp"

#include <spdlog/spdlog.h>

#include <future>
#include <set>

#include "callers/device/device.hpp"
#include "callers/model/sex_chromosomes.hpp"
#include "plait/error.hpp"
#include "src/engine/device_indexer.hpp"
#include "src/engine/low_fractions.hpp"
#include "src/learning/learning.hpp"
#include "src/load/platforms.hpp"
#include "src/load/reference_checks.hpp"
#include "src/load/usable_reads.hpp"
#include "src/options/forced_alleles.hpp"
#include "src/options/ploidies.hpp"
#include "src/output/model_header.hpp"
#include "src/threads/ordered.hpp"
#include "src/threads/resources.hpp"

namespace plait::engine {
namespace {

std::unique_ptr<device::Device> open_device(options::DeviceChoice choice, const gpu::GpuOptions& gpu_options) {
  if (choice == options::DeviceChoice::kCpu) return device::open_cpu_device();
  try {
    return gpu::open_gpu_device(gpu_options);
  } catch (const Error& error) {
    if (choice == options::DeviceChoice::kGpu) throw;
    spdlog::info("--device auto found no usable {}", error.what());
    return device::open_cpu_device();
  }
}

/// Indexing or copying reads takes long, so a GPU is opened before that: to fail early, and to help with the index.
bool may_open_late(const options::CallerOptions& options) {
  return !options.read_indexes.empty() || std::ranges::all_of(options.reads, alignments::AlignmentFile::has_index);
}

bool decodes_reads(const device::Device& device, options::ReaderChoice choice) {
  return choice != options::ReaderChoice::kHost && (device.is_gpu() || choice == options::ReaderChoice::kDevice);
}

/// -1 without --mitochondria.
int circular_contig(const std::string& name, std::span<const Contig> contigs) {
  if (name.empty()) return -1;
  const auto found = std::ranges::find(contigs, name, &Contig::name);
  if (found != contigs.end()) return static_cast<int>(found - contigs.begin());
  const auto likely = std::ranges::find_if(contigs, model::is_mitochondrial, &Contig::name);
  throw Error(Fault::kUsage, "--mitochondria", "the reads' header has no contig " + name,
              likely == contigs.end() ? "Name one that it has, or leave the option out" : "Try " + likely->name);
}

}  // namespace

RegionSet chosen_regions(const options::CallerOptions& options, std::span<const Contig> contigs,
                         const std::string& source, const regions::RowVisitor& each_target) {
  const auto included = [&](std::span<const std::string> arguments) {
    return RegionSet(regions::parse_intervals(
        arguments, contigs, {.contig_source = source, .padding = options.padding, .visit = each_target}));
  };
  RegionSet wanted = included(options.intersect_regions ? std::span<const std::string>() : options.regions);
  for (std::size_t index = 0; options.intersect_regions && index < options.regions.size(); ++index)
    wanted = wanted.within(included(std::span(options.regions).subspan(index, 1)));
  if (options.excluded.empty()) return wanted;
  const regions::IntervalRules rules{
      .flag = "-XL", .contig_source = source, .padding = options.exclusion_padding.value_or(options.padding)};
  return wanted.within(RegionSet(regions::parse_intervals(options.excluded, contigs, rules)).complement(contigs));
}

output::VcfStyle style_of(const options::CallSettings& settings, int samples) {
  output::VcfStyle style;
  style.by_allele = settings.allele_annotations;
  style.known_ids = !settings.dbsnp.empty();
  style.is_cohort = samples > 1;
  style.has_pedigree = !settings.pedigree.empty();
  style.low_fractions = settings.has_low_fractions();
  style.sites_only = settings.sites_only;
  style.strand_counts = settings.strand_counts;
  style.omitted_fields = settings.omitted_fields;
  return style;
}

CallSetup::CallSetup(options::CallerOptions options, const alignments::HeaderCheck& check)
    : options_(std::move(options)),
      threads_(options_.threads > 0 ? options_.threads : threads::allowed_cpus()),
      device_(may_open_late(options_) ? nullptr : open_device(options_.device, options_.gpu_options)),
      reference_(options_.reference),
      reads_(open_reads(check)),
      pedigree_(options::read_pedigree(options_.pedigree, reads_.samples())),
      ploidies_(options::ploidies_of(options_, reads_.contigs(), reads_.samples(), pedigree_)),
      cohort_(options::cohort_of(options_, reads_.contigs(), pedigree_)),
      circle_(circular_contig(options_.mitochondria, reads_.contigs())) {
  if (circle_ >= 0) {
    const std::array whole = {Interval{circle_, {0, reads_.contigs()[circle_].length}}};
    load::require_contigs(reference_, reads_, whole);
  }
  load::require_same_bases(reference_, reads_);
  if (!options_.alleles.empty()) forced_ = options::read_forced_sites(options_.alleles, reads_.contigs(), reference_);
  if (!options_.dbsnp.empty()) known_.emplace(options_.dbsnp, reads_.contigs());
}

// A file without an index gets one here, on the run's threads.
alignments::ReadFiles CallSetup::open_reads(const alignments::HeaderCheck& check) {
  const auto check_header = [&](const std::string& path, std::span<const Contig> contigs) {
    load::require_same_build(reference_, path, contigs);
    if (check) check(path, contigs);
  };
  alignments::FileScanner scanner;
  if (device_ && decodes_reads(*device_, options_.reader)) {
    scanner = [&](const alignments::AlignmentFile& file, u64 begin, u64 end) {
      return scan_chunk(*device_, file, {begin, end});
    };
  }
  std::set<std::string, std::less<>> names;
  const auto find_platforms = [&](const alignments::AlignmentFile& file) {
    alignments::GroupPlatforms platforms = load::find_platforms(file, reference_);
    for (auto& [group, platform] : platforms) {
      const LibraryName& library =
          group.empty() && file.read_groups().empty() ? file.libraries().front() : file.read_groups().at(group);
      platform = options_.platform_of(group, library).value_or(platform);
      names.insert({group, library.library, library.sample});
    }
    return platforms;
  };
  alignments::ReadFiles files = threads::with_threads(threads_, [&] {
    return alignments::ReadFiles(options_.reads, options_.read_indexes, options_.sample_name, check_header, scanner,
                                 find_platforms);
  });
  for (const std::string_view entry : options_.platforms) {
    if (const std::string_view name = entry.substr(0, entry.rfind('=')); name != entry && !names.contains(name))
      throw Error(Fault::kUsage, "--platform", fmt::format("no read group has the ID, LB or SM '{}'", name),
                  "Give one that samtools view -H shows");
  }
  return files;
}

std::optional<Error> CallSetup::unusable_file() const {
  return load::find_unusable_file(reads_, reference_, read_rules());
}

model::LearntModel CallSetup::find_model() const {
  const auto libraries = reads_.libraries();
  const learning::LearningRules rules{options_.keep_duplicates, options_.stutter(), options_.ploidy,
                                      options_.has_low_fractions(), options_.mitochondria};
  model::LearntModel model = learning::starting_model(reads_, rules);
  if (!options_.model.empty()) {
    model = output::read_model(options_.model, libraries, reads_.platforms());
    learning::refresh_depths(reads_, reference_, threads_, model, rules);
  } else if (options_.parts.has(model::Part::kFit)) {
    model = learning::learn_model(reads_, reference_, threads_, rules);
  } else if (rules.with_base_errors) {
    for (model::SampleModel& sample : model.samples) sample.base_errors = model::BaseErrors::usual();
  }
  if (options_.parts.has(model::Part::kRepeats)) return model;
  model::LearntModel flat = model::flat_model(libraries);
  flat.samples = model.samples;
  flat.designs = model.designs;
  for (std::size_t library = 0; library < libraries.size(); ++library)
    flat.libraries[library].long_reads = model.libraries[library].long_reads;
  return flat;
}

void CallSetup::use_checks(const model::LearntModel& model) {
  const std::vector<options::SexClaim> sexes = options::sex_claims(options_, reads_.samples(), pedigree_);
  options::set_inferred_sexes(reads_.contigs(), sexes, model, ploidies_);
  const bool has_human_x = std::ranges::any_of(reads_.contigs(), [](const Contig& contig) {
    const std::optional<model::SexChromosome> known = model::sex_chromosome(contig);
    return known && known->build != nullptr && !known->is_y;
  });
  for (std::size_t sample = 0; sample < sexes.size(); ++sample) {
    const cohort::Sex sex = sexes[sample].sex;
    const std::optional<bool> is_male =
        sex == cohort::Sex::kUnknown ? std::nullopt : std::optional(sex == cohort::Sex::kMale);
    findings_.push_back(
        learning::findings_of(model.samples[sample].checks,
                              {options_.contamination, is_male, sexes[sample].is_auto, has_human_x, options_.ploidy}));
  }
  learning::log_findings(reads_.samples(), findings_);
}

CallContext CallSetup::prepare() {
  // Starting CUDA takes about as long as learning.
  std::future<model::LearntModel> model = std::async(std::launch::async, [this] { return find_model(); });
  if (!device_) device_ = open_device(options_.device, options_.gpu_options);
  CallContext context;
  context.model =
      &model_.emplace(model.get(), model::Heterozygosity{options_.heterozygosity, options_.indel_heterozygosity},
                      options_.contamination);
  use_checks(context.model->learnt());
  for (int library = 0; library < size_of(reads_.libraries()); ++library) {
    const LibraryName& name = reads_.libraries()[library];
    if (reads_.is_long(library))
      spdlog::info("{}{}{} has {} reads", name.sample, name.library.empty() ? "" : ", library ", name.library,
                   reads_.platforms()[library] == Platform::kHifi ? "HiFi" : "Nanopore");
  }
  spdlog::info("calling on {} with {} threads", device_->name(), threads_);

  context.reads = &reads_;
  context.reference = &reference_;
  context.device = device_.get();
  context.reads_on_device =
      (reads_.are_local_bams() || reads_.are_local_crams()) && decodes_reads(*device_, options_.reader);
  context.genotyper_place = options_.genotyper_place;
  context.ploidies = &ploidies_;
  context.forced = forced_;
  context.known = known_ ? &*known_ : nullptr;
  context.rules = read_rules();
  context.genotyper = {.min_quality = options_.min_quality,
                       .parts = options_.parts,
                       .max_alternate_alleles = options_.max_alternate_alleles,
                       .max_mnp_distance = options_.max_mnp_distance,
                       .phasing = !options_.no_phasing,
                       .spanning_deletions = !options_.no_spanning_deletions,
                       .allele_annotations = options_.allele_annotations};
  if (reads_.samples().size() > 1) {
    cohort_.sources.assign(reads_.samples().begin(), reads_.samples().end());
    cohort_.model = context.model;
    context.cohort = &cohort_;
    context.cohort_mnp_distance = std::exchange(context.genotyper.max_mnp_distance, 0);
  }
  if (options_.min_base_quality > 0) context.assembly.min_base_quality = options_.min_base_quality;
  context.output.vcf = style(false);
  context.output.bands = gvcf::GqBands(options_.gq_bands);
  context.output.diploid_coding = options_.diploid_coding;
  context.output.passing_only = options_.passing_only;
  context.low_fractions = {options_.min_fraction, circle_, {}};
  if (circle_ >= 0) context.low_fractions.at_junction = test_junction_alleles(context);
  return context;
}

reads::ReadRules CallSetup::read_rules() const {
  reads::ReadRules rules;
  rules.min_mapping_quality = std::max(options_.min_mapping_quality,
                                       options_.parts.has(model::Part::kMappingQuality) ? 0 : kTrustedMappingQuality);
  rules.keep_duplicates = options_.keep_duplicates;
  rules.soft_clips = !options_.no_soft_clips;
  rules.min_base_quality = options_.min_base_quality;
  rules.merge_duplicates = options_.parts.has(model::Part::kPcrDuplicates) && !options_.keep_duplicates;
  rules.max_per_start = options_.max_reads_per_start;
  return rules;
}

output::VcfStyle CallSetup::style(bool gvcf) const {
  if (gvcf && reads_.samples().size() > 1) {
    throw Error(Fault::kUsage, reads_.name(),
                fmt::format("a gVCF is of one sample, and there are {}", reads_.samples().size()),
                "Choose one with --sample-name, such as " + reads_.samples().front());
  }
  output::VcfStyle style = style_of(options_, size_of(reads_.samples()));
  style.gvcf = gvcf;
  if (gvcf) style.sites_only = style.strand_counts = style.has_pedigree = false;
  style.blocks.each_base = options_.bp_resolution;
  if (const gvcf::GqBands bands(options_.gq_bands); options_.floor_blocks)
    style.blocks.floors.assign(bands.bounds().begin(), bands.bounds().end());
  return style;
}

}  // namespace plait::engine
