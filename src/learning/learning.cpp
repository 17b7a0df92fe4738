#include "src/learning/learning.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <spdlog/spdlog.h>

#include <deque>

#include "callers/learn/cell_counter.hpp"
#include "callers/learn/contamination_fit.hpp"
#include "callers/learn/foreign_groups.hpp"
#include "callers/learn/repeat_counter.hpp"
#include "callers/long_reads/length_fit.hpp"
#include "callers/long_reads/quality_census.hpp"
#include "callers/model/sex_chromosomes.hpp"
#include "callers/stages/read_selection.hpp"
#include "plait/detail/exec/host_executor.hpp"
#include "plait/error.hpp"
#include "src/learning/sex_probes.hpp"
#include "src/load/read_loader.hpp"
#include "src/load/stretches.hpp"
#include "src/threads/ordered.hpp"

namespace plait::learning {
namespace {

/// The genome is cut into this many equal stretches. In each round, every stretch contributes a cell: the interval that
/// starts at its next read. A genome is thus sampled evenly, and a small panel's reads are all found.
constexpr int kStretches = 128;
constexpr int kCellBases = 8192;
/// All of a long read is decoded, so its cells are longer. A piece counts as this many reads.
constexpr int kLongCellBases = 4 * kCellBases;
constexpr u64 kReadsPerPiece = 4;
/// A cell ends early at this many reads, as in a collapsed repeat.
constexpr u32 kMaxCellReads = 100'000;
constexpr int kDepthSpacing = 256;  ///< bases between the positions where depth is measured
/// Sampling stops after the round that reaches this many reads per library, kMaxReads in all, or kMaxCells.
constexpr u64 kReadsPerLibrary = 600'000;
constexpr u64 kMaxReads = 8 * kReadsPerLibrary;
constexpr u64 kMaxCells = 16'384;

struct CellCounts {
  learn::RepeatCensus census;
  learn::CellCensus bins;
  learn::LengthCensus lengths;
  long_reads::QualityCensus qualities;
  std::vector<std::pair<int, int>> depths;  ///< pairs of a sample and its fragment depth at one position
  u64 reads = 0;
  int contig = 0;
};

/// What is left of a stretch, with the cells that were counted before their rounds.
struct StretchLeft {
  load::Stretch uncounted;
  std::deque<CellCounts> counted;

  [[nodiscard]] bool empty() const { return uncounted.empty() && counted.empty(); }
};

class CellCounter {
 public:
  CellCounter(const alignments::ReadFiles& files, const fasta::Reference& reference, const reads::ReadRules& rules,
              bool with_base_errors)
      : files_(&files),
        reference_(reference),
        loader_(files, reference.indexed_path(), rules, /*with_groups=*/true),
        rules_(rules),
        with_base_errors_(with_base_errors) {}

  /// Removes the next cell from the stretch. A CRAM slice holds several cells, so while it is decoded, those that later
  /// rounds will probably take are counted too: as many as give the stretch `share` reads.
  CellCounts take_next(StretchLeft& stretch, u64 share) {
    constexpr std::size_t kMostCellsAtOnce = 8;
    if (stretch.counted.empty()) {
      u64 reads = stretch.counted.emplace_back(count_next(stretch.uncounted)).reads;
      while (files_->file(0).is_cram() && reads < share && !stretch.uncounted.empty() &&
             stretch.counted.size() < kMostCellsAtOnce && count_ahead(stretch))
        reads += stretch.counted.back().reads;
    }
    CellCounts counts = std::move(stretch.counted.front());
    stretch.counted.pop_front();
    return counts;
  }

 private:
  /// An error counts only if a round reaches its cell.
  bool count_ahead(StretchLeft& stretch) {
    load::Stretch rest = stretch.uncounted;
    try {
      stretch.counted.push_back(count_next(rest));
    } catch (const Error&) {
      return false;
    }
    stretch.uncounted = std::move(rest);
    return true;
  }

  /// Removes the next cell from the stretch, and counts it.
  CellCounts count_next(load::Stretch& stretch) {
    for (; !stretch.empty(); stretch.pop_back()) {
      Interval& left = stretch.back();
      const std::optional<int> first = left.range.empty() ? std::nullopt : loader_.first_covered(left);
      if (!first) continue;
      const Range cell{*first,
                       std::min(left.range.end, *first + (files_->has_long_reads() ? kLongCellBases : kCellBases))};
      left.range.begin = cell.end;
      return count({left.contig, cell});
    }
    return {};
  }

  CellCounts count(Interval cell) {
    const Contig& contig = files_->contigs()[cell.contig];
    const Range around = cell.range.padded(kReferenceHalo - kReadHalo).within({0, contig.length});
    ref_.resize(around.length());
    reference_.fetch(contig, around, ref_);
    reads_.clear();
    groups_.clear();
    const bool has_groups = files_->group_names().size() > files_->samples().size();
    reads::ReadCounts results{};
    const int end = loader_.load_on(cell.range, {ref_, around.begin}, reads_, results, kMaxCellReads,
                                    has_groups ? &groups_ : nullptr);
    cell.range.end = std::max(cell.range.begin, end);
    CellCounts counts;
    counts.reads = results.total() +
                   (kReadsPerPiece * std::ranges::count_if(reads_.view({}, {}).heads,
                                                           [](const reads::ReadHead& head) { return head.is_long; }));
    counts.qualities = long_reads::count_qualities(reads_, {ref_, around.begin}, cell.range);
    learn::count_repeats(reads_, {ref_, around.begin}, cell.range, counts.census, &counts.lengths);
    count_depths(cell.range, counts);
    counts.bins = learn::count_cell(reads_, groups_, {ref_, around.begin}, cell.range, with_base_errors_);
    counts.contig = cell.contig;
    counts.bins.contig = contig.name;
    return counts;
  }

  void count_depths(Range cell, CellCounts& counts) {
    std::vector<Window> points;
    for (int pos = cell.begin + (kDepthSpacing / 2); pos < cell.end; pos += kDepthSpacing)
      points.emplace_back().core = {pos, pos + 1};
    const std::array segments = {reads::LoadedSegment{0, {}, {0, reads_.size()}}};
    const reads::TileReads tile = reads_.view(segments, {});
    memory_.clear();
    HostExecutor executor(memory_);
    const stages::SelectedFragment* previous = nullptr;
    for (const stages::SelectedFragment& fragment : stages::select_fragments(executor, tile, points, rules_).slots) {
      if (fragment.lead == stages::kNoRead) continue;
      const int sample = tile.heads[fragment.lead].sample;
      if (previous == nullptr || previous->window != fragment.window || counts.depths.back().first != sample)
        counts.depths.emplace_back(sample, 0);
      ++counts.depths.back().second;
      previous = &fragment;
    }
  }

  const alignments::ReadFiles* files_;
  fasta::Reference reference_;
  load::ReadLoader loader_;
  Buffer<u8> ref_;
  reads::ReadSet reads_;
  std::vector<int> groups_;  ///< by read
  reads::ReadRules rules_;
  bool with_base_errors_;
  Arena memory_ = host_arena();
};

reads::ReadRules read_rules_of(const LearningRules& rules) {
  reads::ReadRules read_rules;
  read_rules.min_mapping_quality = kTrustedMappingQuality;
  read_rules.keep_duplicates = rules.keep_duplicates;
  read_rules.merge_duplicates = !rules.keep_duplicates;
  return read_rules;
}

struct SampleCensus {
  std::map<int, i64> depths;
  std::map<int, i64> nuclear_depths;
  std::vector<learn::AlleleCensus> alleles;  ///< of the cells on autosomes
  learn::BaseErrorCensus base_errors;
};

struct GenomeCensus {
  learn::RepeatCensus repeats;
  learn::LengthCensus lengths;
  long_reads::QualityCensus qualities;
  std::vector<learn::CellCensus> bins;
  std::vector<SampleCensus> samples;
  u64 reads = 0;

  void add(const CellCounts& counts, const Contig& contig, const LearningRules& rules) {
    const bool is_nuclear = !model::is_mitochondrial(contig.name) && contig.name != rules.mitochondria;
    for (const auto& [repeat, count] : counts.census) repeats[repeat] += count;
    for (const auto& [sample, depth] : counts.depths) {
      ++samples[sample].depths[depth];
      if (is_nuclear) ++samples[sample].nuclear_depths[depth];
    }
    for (const auto& [repeat, count] : counts.lengths) lengths[repeat] += count;
    for (const auto& [library, own] : counts.qualities) qualities[library] += own;
    reads += counts.reads;
    if (counts.bins.samples.empty()) return;
    for (auto& [sample, cell] : bins.emplace_back(counts.bins).samples) {
      if (model::is_autosome(contig)) samples[sample].alleles.push_back(std::move(cell.alleles));
      if (rules.with_base_errors)
        learn::add_base_errors(std::exchange(cell.base_errors, {}), samples[sample].base_errors);
    }
  }
};

GenomeCensus take_census(const alignments::ReadFiles& files, const fasta::Reference& reference,
                         const LearningRules& rules, int stretch_count, u64 wanted) {
  std::vector<StretchLeft> stretches;
  for (load::Stretch& stretch : load::stretches_of(files.contigs(), reference, stretch_count, kCellBases))
    stretches.push_back({std::move(stretch), {}});
  GenomeCensus census;
  census.samples.resize(files.samples().size());
  threads::Workers<CellCounter> counters(
      [&] { return std::make_unique<CellCounter>(files, reference, read_rules_of(rules), rules.with_base_errors); });
  for (u64 cells = 0; !stretches.empty() && census.reads < wanted && cells < kMaxCells; cells += stretches.size()) {
    const u64 share = (wanted - census.reads) / stretches.size();
    threads::run_in_order(
        stretches.size(), counters,
        [&](CellCounter& counter, std::size_t index) { return counter.take_next(stretches[index], share); },
        [&](const CellCounts& counts) { census.add(counts, files.contigs()[counts.contig], rules); });
    std::erase_if(stretches, [](const StretchLeft& stretch) { return stretch.empty(); });
  }
  return census;
}

model::LearntModel fit_census(const GenomeCensus& census, const alignments::ReadFiles& files,
                              const LearningRules& rules) {
  const model::LearntModel start = starting_model(files, rules);
  model::LearntModel model = learn::fit_model(census.repeats, start);
  for (int library = 0; library < size_of(model.libraries); ++library) {
    if (files.is_long(library)) model.libraries[library] = start.libraries[library];
  }
  long_reads::fit_lengths(census.lengths, model);
  for (const auto& [library, counts] : census.qualities)
    long_reads::fit_qualities(counts, model.libraries[library].long_reads);
  for (std::size_t sample = 0; sample < model.samples.size(); ++sample)
    model.samples[sample].depth = model::fit_depth(census.samples[sample].depths);
  learn::fit_profiles(census.bins, model);
  return model;
}

int median_of(const std::map<int, i64>& histogram) {
  i64 above = 0;
  for (const auto& [value, count] : histogram) above += count;
  for (const auto& [value, count] : histogram) {
    above -= 2 * count;
    if (above <= 0) return value;
  }
  return 0;
}

/// Sets all checks but that of sex, and the base errors.
void check_sample(const SampleCensus& census, const alignments::ReadFiles& files, const LearningRules& rules,
                  model::SampleModel& sample) {
  model::SampleChecks& checks = sample.checks;
  checks.nuclear_depth = median_of(census.nuclear_depths);
  if (const std::optional<double> fraction =
          rules.ploidy > 2 ? std::nullopt : learn::fit_contamination(census.alleles, rules.ploidy))
    checks.contamination = static_cast<int>(std::lround(*fraction * model::kContaminationScale));
  for (const int group : learn::find_foreign_groups(census.alleles))
    checks.foreign_groups.push_back(files.group_names()[group]);
  if (rules.with_base_errors) sample.base_errors = learn::fit_base_errors(census.base_errors);
}

}  // namespace

model::LearntModel starting_model(const alignments::ReadFiles& files, const LearningRules& rules) {
  model::LearntModel model = model::default_model(files.libraries(), rules.stutter);
  for (std::size_t library = 0; library < model.libraries.size(); ++library)
    model::set_platform(files.platforms()[library], model.libraries[library]);
  return model;
}

model::LearntModel learn_model(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                               const LearningRules& rules) {
  model::LearntModel model;
  threads::with_threads(threads, [&] {
    const GenomeCensus census = take_census(files, reference, rules, kStretches,
                                            std::min(kMaxReads, kReadsPerLibrary * files.libraries().size()));
    model = fit_census(census, files, rules);
    tbb::parallel_for(std::size_t{0}, model.samples.size(), [&](std::size_t sample) {
      check_sample(census.samples[sample], files, rules, model.samples[sample]);
    });
    measure_sex_chromosomes(files, reference, read_rules_of(rules), model);
  });
  return model;
}

void refresh_depths(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                    model::LearntModel& model, const LearningRules& rules) {
  constexpr int kPrecheckStretches = 16;
  constexpr u64 kPrecheckReads = 10'000;
  // A stored depth holds if the measured one is within a seventh of it, and a stored coverage within a tenth.
  const auto depth_holds = [](const model::SampleModel& stored, const model::SampleModel& measured) {
    return 7 * std::abs(measured.depth.median - stored.depth.median) <= stored.depth.median || stored.depth.median == 0;
  };
  const auto profile_holds = [](const model::SampleModel& stored, const model::SampleModel& measured) {
    const int median = stored.profile.coverage.median;
    return !stored.profile.is_missing &&
           (10 * std::abs(measured.profile.coverage.median - median) <= median || median == 0);
  };
  const auto is_whole = [&](const model::SampleModel& stored) {
    return !stored.checks.is_missing && (stored.base_errors || !rules.with_base_errors);
  };
  model::LearntModel glimpse;
  threads::with_threads(threads, [&] {
    glimpse = fit_census(take_census(files, reference, rules, kPrecheckStretches, kPrecheckReads), files, rules);
  });
  const auto platform_of = [](const model::LibraryModel& library) { return library.long_reads.platform; };
  if (std::ranges::equal(model.libraries, files.platforms(), {}, platform_of) &&
      std::ranges::equal(model.samples, glimpse.samples,
                         [&](const model::SampleModel& stored, const model::SampleModel& measured) {
                           return depth_holds(stored, measured) && profile_holds(stored, measured) && is_whole(stored);
                         }))
    return;
  const model::LearntModel learnt = learn_model(files, reference, threads, rules);
  for (std::size_t index = 0; index < model.libraries.size(); ++index) {
    if (platform_of(model.libraries[index]) == files.platforms()[index]) continue;
    spdlog::info("the model is of another platform than a library of {}, whose errors were learnt",
                 model.libraries[index].name.sample);
    model.libraries[index] = learnt.libraries[index];
  }
  for (std::size_t index = 0; index < model.samples.size(); ++index) {
    model::SampleModel& sample = model.samples[index];
    const model::SampleModel& measured = learnt.samples[index];
    if (!sample.base_errors) sample.base_errors = measured.base_errors;
    if (sample.checks.is_missing || !depth_holds(sample, measured) || !profile_holds(sample, measured))
      sample.checks = measured.checks;
    if (!depth_holds(sample, measured)) {
      spdlog::info("the model's typical depth of {}, {}, is not that of these reads, and was measured again",
                   sample.name, sample.depth.median);
      sample.depth = measured.depth;
    } else if (profile_holds(sample, measured)) {
      continue;
    } else {
      spdlog::info("the model has no profile of {} for these reads, so one was measured", sample.name);
    }
    sample.profile = measured.profile;
    for (std::size_t library = 0; library < model.libraries.size(); ++library) {
      if (model.libraries[library].name.sample == sample.name) model.designs[library] = learnt.designs[library];
    }
  }
}

}  // namespace plait::learning
