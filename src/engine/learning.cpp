#include "src/engine/learning.hpp"

#include <spdlog/spdlog.h>

#include "callers/learn/cell_counter.hpp"
#include "callers/learn/repeat_counter.hpp"
#include "callers/stages/read_selection.hpp"
#include "plait/detail/exec/host_executor.hpp"
#include "src/load/read_loader.hpp"
#include "src/load/stretches.hpp"
#include "src/threads/ordered.hpp"

namespace plait::engine {
namespace {

/// The genome is cut into this many equal stretches. In each round, every stretch contributes a cell: the interval that
/// starts at its next read. A genome is thus sampled evenly, and a small panel's reads are all found.
constexpr int kStretches = 128;
constexpr int kCellBases = 8192;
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
  std::vector<std::pair<int, int>> depths;  ///< pairs of a sample and its fragment depth at one position
  u64 reads = 0;
};

class CellCounter {
 public:
  CellCounter(const alignments::ReadFiles& files, const fasta::Reference& reference, const reads::ReadRules& rules)
      : files_(&files), reference_(reference), loader_(files, reference.indexed_path(), rules), rules_(rules) {}

  /// Removes the next cell from the stretch, and counts it.
  CellCounts count_next(load::Stretch& stretch) {
    for (; !stretch.empty(); stretch.pop_back()) {
      Interval& left = stretch.back();
      const std::optional<int> first = left.range.empty() ? std::nullopt : loader_.first_covered(left);
      if (!first) continue;
      const Range cell{*first, std::min(left.range.end, *first + kCellBases)};
      left.range.begin = cell.end;
      return count({left.contig, cell});
    }
    return {};
  }

 private:
  CellCounts count(Interval cell) {
    const Contig& contig = files_->contigs()[cell.contig];
    const Range around = cell.range.padded(kReferenceHalo - kReadHalo).within({0, contig.length});
    ref_.resize(around.length());
    reference_.fetch(contig, around, ref_);
    reads_.clear();
    reads::ReadCounts results{};
    const int end =
        loader_.load({cell.contig, {cell.range}, 0}, 0, {ref_, around.begin}, reads_, results, kMaxCellReads);
    cell.range.end = std::max(cell.range.begin, end);
    CellCounts counts;
    counts.reads = results.total();
    learn::count_repeats(reads_, {ref_, around.begin}, cell.range, counts.census);
    count_depths(cell.range, counts);
    counts.bins = learn::count_cell(reads_, {ref_, around.begin}, cell.range);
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
  reads::ReadRules rules_;
  Arena memory_ = host_arena();
};

model::LearntModel learn_from(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                              const LearningRules& rules, int stretch_count, u64 wanted) {
  reads::ReadRules read_rules;
  read_rules.min_mapping_quality = kTrustedMappingQuality;
  read_rules.keep_duplicates = rules.keep_duplicates;
  read_rules.merge_duplicates = !rules.keep_duplicates;
  std::vector<load::Stretch> stretches = load::stretches_of(files.contigs(), reference, stretch_count, kCellBases);
  learn::RepeatCensus census;
  std::vector<std::map<int, i64>> depths(files.samples().size());
  std::vector<learn::CellCensus> bins;
  u64 reads = 0;
  const auto add = [&](const CellCounts& counts) {
    for (const auto& [repeat, count] : counts.census) census[repeat] += count;
    for (const auto& [sample, depth] : counts.depths) ++depths[sample][depth];
    if (!counts.bins.samples.empty()) bins.push_back(counts.bins);
    reads += counts.reads;
  };
  threads::with_threads(threads, [&] {
    threads::Workers<CellCounter> counters([&] { return std::make_unique<CellCounter>(files, reference, read_rules); });
    for (u64 cells = 0; !stretches.empty() && reads < wanted && cells < kMaxCells; cells += stretches.size()) {
      threads::run_in_order(
          stretches.size(), counters,
          [&](CellCounter& counter, std::size_t index) { return counter.count_next(stretches[index]); }, add);
      std::erase_if(stretches, [](const load::Stretch& stretch) { return stretch.empty(); });
    }
  });
  model::LearntModel model = learn::fit_model(census, model::default_model(files.libraries(), rules.stutter));
  for (std::size_t sample = 0; sample < depths.size(); ++sample)
    model.samples[sample].depth = model::fit_depth(depths[sample]);
  learn::fit_profiles(bins, model);
  return model;
}

}  // namespace

model::LearntModel learn_model(const alignments::ReadFiles& files, const fasta::Reference& reference, int threads,
                               const LearningRules& rules) {
  return learn_from(files, reference, threads, rules, kStretches,
                    std::min(kMaxReads, kReadsPerLibrary * files.libraries().size()));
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
  if (std::ranges::equal(model.samples,
                         learn_from(files, reference, threads, rules, kPrecheckStretches, kPrecheckReads).samples,
                         [&](const model::SampleModel& stored, const model::SampleModel& measured) {
                           return depth_holds(stored, measured) && profile_holds(stored, measured);
                         }))
    return;
  const model::LearntModel learnt = learn_model(files, reference, threads, rules);
  for (std::size_t index = 0; index < model.samples.size(); ++index) {
    model::SampleModel& sample = model.samples[index];
    const model::SampleModel& measured = learnt.samples[index];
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

}  // namespace plait::engine
