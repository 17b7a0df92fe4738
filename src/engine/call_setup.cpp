#include "src/engine/call_setup.hpp"

#include <spdlog/spdlog.h>

#include <future>

#include "callers/device/device.hpp"
#include "plait/error.hpp"
#include "src/engine/learning.hpp"
#include "src/io/regions/intervals.hpp"
#include "src/load/reference_checks.hpp"
#include "src/load/usable_reads.hpp"
#include "src/options/forced_alleles.hpp"
#include "src/options/ploidies.hpp"
#include "src/output/model_header.hpp"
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

/// Indexing or copying reads takes long, so a required GPU is opened before that, to fail early.
bool may_open_late(const options::CallerOptions& options) {
  return options.device != options::DeviceChoice::kGpu || !options.read_indexes.empty() ||
         std::ranges::all_of(options.reads, alignments::AlignmentFile::has_index);
}

}  // namespace

RegionSet chosen_regions(const options::CallerOptions& options, std::span<const Contig> contigs,
                         const std::string& source) {
  const auto included = [&](std::span<const std::string> arguments) {
    return RegionSet(
        regions::parse_intervals(arguments, contigs, {.contig_source = source, .padding = options.padding}));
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
      reads_(options_.reads, options_.read_indexes, options_.sample_name,
             [&](const std::string& path, std::span<const Contig> contigs) {
               load::require_same_build(reference_, path, contigs);
               if (check) check(path, contigs);
             }),
      pedigree_(options::read_pedigree(options_.pedigree, reads_.samples())),
      ploidies_(options::ploidies_of(options_, reads_.contigs(), reads_.samples(), pedigree_)),
      cohort_(options::cohort_of(options_, reads_.contigs(), pedigree_)) {
  load::require_same_bases(reference_, reads_);
  if (!options_.alleles.empty()) forced_ = options::read_forced_sites(options_.alleles, reads_.contigs(), reference_);
  if (!options_.dbsnp.empty()) known_.emplace(options_.dbsnp, reads_.contigs());
}

std::optional<Error> CallSetup::unusable_file() const {
  return load::find_unusable_file(reads_, reference_, read_rules());
}

model::LearntModel CallSetup::find_model() const {
  const auto libraries = reads_.libraries();
  const LearningRules rules{options_.keep_duplicates, options_.stutter()};
  model::LearntModel model = model::default_model(libraries, rules.stutter);
  if (!options_.model.empty()) {
    model = output::read_model(options_.model, libraries);
    refresh_depths(reads_, reference_, threads_, model, rules);
  } else if (options_.parts.has(model::Part::kFit)) {
    model = learn_model(reads_, reference_, threads_, rules);
  }
  if (options_.parts.has(model::Part::kRepeats)) return model;
  model::LearntModel flat = model::flat_model(libraries);
  flat.samples = model.samples;
  flat.designs = model.designs;
  return flat;
}

CallContext CallSetup::prepare() {
  // Starting CUDA takes about as long as learning.
  std::future<model::LearntModel> model = std::async(std::launch::async, [this] { return find_model(); });
  if (!device_) device_ = open_device(options_.device, options_.gpu_options);
  CallContext context;
  context.model =
      &model_.emplace(model.get(), model::Heterozygosity{options_.heterozygosity, options_.indel_heterozygosity});
  spdlog::info("calling on {} with {} threads", device_->name(), threads_);

  context.reads = &reads_;
  context.reference = &reference_;
  context.device = device_.get();
  context.reads_on_device = reads_.are_local_bams() && options_.reader != options::ReaderChoice::kHost &&
                            (device_->is_gpu() || options_.reader == options::ReaderChoice::kDevice);
  context.ploidies = &ploidies_;
  context.forced = forced_;
  context.known = known_ ? &*known_ : nullptr;
  context.rules = read_rules();
  context.genotyper = {.min_quality = options_.min_quality,
                       .parts = options_.parts,
                       .contamination = options_.contamination,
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
  rules.contamination = options_.contamination;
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
