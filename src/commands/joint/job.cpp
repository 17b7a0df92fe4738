#include "src/commands/joint/job.hpp"

#include <oneapi/tbb/concurrent_queue.h>
#include <spdlog/spdlog.h>

#include <nlohmann/json.hpp>

#include "callers/cohort/cell_genotyper.hpp"
#include "callers/records/alleles.hpp"
#include "callers/records/finishing.hpp"
#include "plait/detail/base/stopwatch.hpp"
#include "plait/version.hpp"
#include "src/commands/joint/cohort_reader.hpp"
#include "src/commands/joint/qc.hpp"
#include "src/engine/call_run.hpp"
#include "src/engine/shards.hpp"
#include "src/io/files/path_checks.hpp"
#include "src/io/vcf/header.hpp"
#include "src/options/ploidies.hpp"
#include "src/options/settings_header.hpp"
#include "src/output/progress.hpp"
#include "src/threads/ordered.hpp"
#include "src/threads/resources.hpp"

namespace plait::joint {
namespace {

/// Cells are genotyped side by side up to this many samples in all. Within a cell, files and sites are parallel too.
constexpr int kSamplesInFlight = 4000;

/// A record in the output's encoding, with what only some runs need of it.
struct WrittenRecord {
  Range range;
  std::string bytes;
  QcSite qc;
  std::optional<Variant> variant;
  std::string line;
};

struct CellOutput {
  vcf::PackedVcf packed;
  std::vector<WrittenRecord> records;  ///< without their bytes
  u64 sites = 0;
  u64 cut_alleles = 0;
  std::vector<int> uncovered;  ///< by sample
};

/// What stays the same throughout a run.
struct JointRun {
  const JointOptions* options = nullptr;
  std::span<const Contig> contigs;
  const RegionSet* wanted = nullptr;
  cohort::Cohort cohort;
  output::VcfStyle style;
  std::optional<vcf::KnownVariants> known;
  bool keeps_variants = false;
};

/// Each reader of dbSNP holds a file open, so they are shared among the cells.
using KnownReaders = tbb::concurrent_queue<std::shared_ptr<vcf::KnownVariants::Reader>>;

WrittenRecord encode(const JointRun& run, Variant record) {
  const JointOptions& options = *run.options;
  const std::string& contig = run.contigs[record.contig].name;
  WrittenRecord written{{record.pos, record.end()}, {}, {}, {}, {}};
  if (!options.qc_prefix.empty()) written.qc = qc_site_of(record, contig);
  for (SampleCall& call : record.samples) {
    if (!options.no_phasing || !call.phase_set) continue;
    call.phase_set.reset();
    std::ranges::sort(call.genotype);
  }
  records::finish_genotypes({&record, 1}, {}, false, options.diploid_coding);
  if (options.local_alleles) records::keep_local_alleles(record);
  const vcf::VcfRecord fields = output::record_of(record, run.style);
  if (const vcf::BcfEncoder* bcf = run.style.encoding.bcf) {
    bcf->append(bcf->contig(contig), fields, written.bytes);
  } else {
    vcf::append_line(contig, fields, written.bytes);
  }
  if (!run.keeps_variants) return written;
  vcf::append_line(contig, fields, written.line);
  written.variant = std::move(record);
  return written;
}

/// The IDs of a cell's alleles, looked up in one pass: a record for each ALT of each site.
std::vector<std::vector<Variant>> known_alleles(const JointRun& run, const cohort::Cell& cell,
                                                std::span<const cohort::CohortSite> sites, KnownReaders& readers) {
  std::vector<std::vector<Variant>> by_site(sites.size());
  if (!run.known) return by_site;
  std::vector<Variant*> all;
  for (std::size_t site = 0; site < sites.size(); ++site) {
    by_site[site].resize(sites[site].alleles.size());
    for (std::size_t allele = 1; allele < by_site[site].size(); ++allele) {
      all.push_back(&by_site[site][allele]);
      all.back()->pos = sites[site].range.begin;
      all.back()->alleles = {sites[site].alleles[allele].ref, sites[site].alleles[allele].alt};
    }
  }
  std::shared_ptr<vcf::KnownVariants::Reader> reader;
  if (!readers.try_pop(reader)) reader = std::make_shared<vcf::KnownVariants::Reader>(*run.known);
  reader->name(run.contigs[cell.contig].name, all);
  readers.push(reader);
  return by_site;
}

CellOutput join_cell(const JointRun& run, const CohortReader& reader, const cohort::Cell& cell, KnownReaders& readers) {
  CellOutput output;
  std::vector<SampleGvcf> samples = reader.samples_in(cell);
  const std::vector<cohort::CohortSite> sites = cohort::find_sites(run.cohort, cell, samples);
  output.sites = sites.size();
  output.uncovered = reader.add_blocks(cell, sites, samples);
  const std::vector<std::vector<Variant>> known = known_alleles(run, cell, sites, readers);
  const auto is_wanted = [&](int pos) {
    return cell.range.contains(pos) && run.wanted->overlaps(cell.contig, {pos, pos + 1});
  };
  std::vector<std::vector<WrittenRecord>> by_site(sites.size());
  cohort::genotype_cell(run.cohort, cell, sites, samples, in_parallel, [&](int site, std::vector<Variant> records) {
    for (Variant& record : records) {
      if (!is_wanted(record.pos) || (run.options->passing_only && !record.passes())) continue;
      for (int allele = 1; run.known && allele < size_of(record.alleles); ++allele) {
        const Variant& named = known[site][std::max(0, sites[site].index_of(record, allele))];
        record.known = record.known || named.known;
        add_ids(named.id.empty() ? "." : named.id, record.id);
      }
      by_site[site].push_back(encode(run, std::move(record)));
    }
  });
  vcf::VcfPacker packer(run.style.encoding);
  packer.set_contig(run.contigs[cell.contig].name);
  for (std::size_t site = 0; site < sites.size(); ++site) {
    output.cut_alleles += is_wanted(sites[site].range.begin) ? sites[site].cut_alleles : 0;
    for (WrittenRecord& record : by_site[site]) {
      packer.add_encoded(std::exchange(record.bytes, {}), record.range);
      output.records.push_back(std::move(record));
    }
  }
  output.packed = packer.take();
  return output;
}

/// Gives `take` the output of each cell, in order.
void join_all(const JointRun& run, CohortReader& reader, const std::function<void(const CellOutput&)>& take) {
  const Stopwatch clock;
  output::Progress progress(reader.all_bases(), "genotypes");
  KnownReaders readers;
  u64 bases = 0;
  while (const std::optional<std::vector<cohort::Cell>> cells = reader.next_chunk()) {
    u64 genotypes = 0;
    const int batch = std::max(1, kSamplesInFlight / run.cohort.size());
    for (int first = 0; first < size_of(*cells); first += batch) {
      std::vector<CellOutput> outputs(std::min(batch, size_of(*cells) - first));
      in_parallel(size_of(outputs),
                  [&](int index) { outputs[index] = join_cell(run, reader, (*cells)[first + index], readers); });
      for (const CellOutput& output : outputs) {
        take(output);
        genotypes += output.records.size() * run.cohort.size();
      }
    }
    const u64 advance = reader.bases_done() - std::exchange(bases, reader.bases_done());
    if (const auto line = progress.advance(advance, genotypes, clock.seconds())) spdlog::info(*line);
  }
}

void check_paths(const JointOptions& options, std::span<const gvcf_input::ListedGvcf> listed, bool has_callback) {
  if (options.output.empty() && options.qc_prefix.empty() && !has_callback)
    throw Error(Fault::kUsage, "plait joint", "--output is required", "Name a file to write");
  const std::vector<std::string> qc_files =
      options.qc_prefix.empty() ? std::vector<std::string>() : qc_paths(options.qc_prefix);
  engine::check_paths(options, qc_files);
  std::vector<std::string> inputs = options.gvcfs;
  for (const gvcf_input::ListedGvcf& one : listed) inputs.insert(inputs.end(), {one.path, one.index});
  std::vector<std::string> outputs = qc_files;
  outputs.insert(outputs.end(), {options.output, options.stats});
  files::require_no_overwrite(inputs, outputs);
}

std::string header_of(const JointRun& run, std::span<const std::string> samples) {
  const JointOptions& options = *run.options;
  std::string start = vcf::kVcfHeaderStart;
  if (options.local_alleles) start.replace(start.find("4.2"), 3, "4.5");
  return start + output::field_definitions(run.style, options.min_quality) + options::settings_header_line(options) +
         vcf::vcf_header_end({run.contigs, samples.first(options.sites_only ? 0 : samples.size()),
                              options.reference.empty() ? "." : options.reference, options.command_line});
}

/// A gVCF that was cut at the end of a line looks like one of a smaller region, so only a warning can tell.
void warn_of_gaps(const CohortSamples& samples, std::span<const u64> uncovered, u64 sites) {
  constexpr u64 kMostSitesPerGap = 100;
  const auto worst = std::ranges::max_element(uncovered);
  const auto has_gaps = [&](u64 count) { return count * kMostSitesPerGap > sites; };
  if (!has_gaps(*worst)) return;
  spdlog::warn(
      "{} has no line at {} of the {} sites, which get no call: it is cut short, or of other regions. {} samples have "
      "such gaps",
      samples.paths[worst - uncovered.begin()], *worst, sites, std::ranges::count_if(uncovered, has_gaps));
}

std::string statistics_of(const JointSummary& summary, int threads, double seconds) {
  return nlohmann::ordered_json{{"version", kVersion},
                                {"threads", threads},
                                {"samples", summary.samples.size()},
                                {"records", {{"total", summary.records}}},
                                {"cut_alleles", summary.cut_alleles},
                                {"seconds", {{"wall", seconds}}},
                                {"peak_memory_bytes", {{"host", threads::peak_host_memory_bytes()}}}}
             .dump(2) +
         "\n";
}

JointSummary join_files(const JointOptions& options, int threads, const VariantCallback& on_variant) {
  const Stopwatch clock;
  const std::vector<gvcf_input::ListedGvcf> listed = gvcf_input::list_gvcfs(options.gvcfs);
  check_paths(options, listed, on_variant != nullptr);
  std::optional<fasta::Reference> reference;
  if (!options.reference.empty()) reference.emplace(options.reference);
  const gvcf_input::GvcfFiles files(listed, in_parallel);
  const CohortSamples samples(files.files());
  const std::vector<Contig> contigs = reference ? reference->contigs() : files.contigs();
  const std::string source = reference ? options.reference : "the gVCFs' headers";
  files.require_same_lengths(contigs, source);
  vcf::require_vcf_names(source, contigs);
  const auto length_of = [](Interval interval) { return static_cast<u64>(interval.range.length()); };
  const RegionSet wanted =
      engine::shard_of(engine::chosen_regions(options, contigs, source), length_of, options.shard, options.shards);

  const options::Pedigree pedigree = options::read_pedigree(options.pedigree, samples.names);
  if (std::ranges::any_of(options::sex_claims(options, samples.names, pedigree), &options::SexClaim::is_auto))
    throw Error(Fault::kUsage, "--sex auto", "it needs the reads",
                "Give it to plait call, whose gVCFs then have the ploidies");
  const model::PloidyMap ploidies = options::ploidies_of(options, contigs, samples.names, pedigree);
  const model::ErrorModel model(model::default_model({}), {options.heterozygosity, options.indel_heterozygosity});
  JointRun run{&options,
               contigs,
               &wanted,
               options::cohort_of(options, contigs, pedigree),
               engine::style_of(options, size_of(samples.names)),
               {},
               on_variant != nullptr};
  run.cohort.sources = samples.paths;
  run.cohort.model = &model;
  run.style.local_alleles = options.local_alleles;
  if (!options.dbsnp.empty()) run.known.emplace(options.dbsnp, contigs);
  CohortReader reader(
      {&files, &samples, contigs, reference ? &*reference : nullptr, &ploidies, !options.regions.empty()}, wanted);
  spdlog::info("genotyping {} samples with {} threads", samples.names.size(), threads);

  std::optional<vcf::VcfWriter> writer;
  if (!options.output.empty()) {
    writer.emplace(options.output, options.indexing).start(header_of(run, samples.names), contigs);
    run.style.encoding = writer->encoding();
  }
  std::optional<QcReport> qc;
  if (!options.qc_prefix.empty()) qc.emplace(options.qc_prefix, samples.names, pedigree);
  JointSummary summary{samples.names};
  std::vector<u64> uncovered(samples.names.size());
  u64 sites = 0;
  join_all(run, reader, [&](const CellOutput& output) {
    if (writer) writer->write(output.packed);
    for (const WrittenRecord& record : output.records) {
      if (qc) qc->add(record.qc);
      if (record.variant) on_variant(*record.variant, contigs[record.variant->contig], record.line);
    }
    summary.records += output.records.size();
    summary.cut_alleles += output.cut_alleles;
    sites += output.sites;
    std::ranges::transform(uncovered, output.uncovered, uncovered.begin(), std::plus());
  });

  if (writer) writer->close();
  if (qc) qc->write(options.command_line);
  std::optional<files::PendingFile> stats;
  if (!options.stats.empty()) stats.emplace(options.stats).write(statistics_of(summary, threads, clock.seconds()));
  const files::DeferSignals together;
  if (writer) writer->commit();
  if (qc) qc->commit();
  if (stats) stats->commit();
  warn_of_gaps(samples, uncovered, sites);
  if (summary.cut_alleles > 0)
    spdlog::warn("{} of the rarest alleles were past the limit of their sites; their carriers get no call there",
                 summary.cut_alleles);
  spdlog::info("wrote {} records in {:.2f} s, with {} MB of memory", summary.records, clock.seconds(),
               threads::peak_host_memory_bytes() / 1'000'000);
  return summary;
}

}  // namespace

JointSummary run_joint(const JointOptions& options, const VariantCallback& on_variant) {
  const int threads = options.threads > 0 ? options.threads : threads::allowed_cpus();
  JointSummary summary;
  threads::with_threads(threads, [&] { summary = join_files(options, threads, on_variant); });
  return summary;
}

}  // namespace plait::joint
