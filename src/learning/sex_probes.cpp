#include "src/learning/sex_probes.hpp"

#include "callers/learn/sex_fit.hpp"
#include "callers/model/sex_chromosomes.hpp"
#include "src/load/read_loader.hpp"
#include "src/load/stretches.hpp"
#include "src/threads/ordered.hpp"

namespace plait::learning {
namespace {

/// The autosomes, X and Y are each cut into this many stretches. A round reads on in each, by this many reads a sample.
constexpr int kProbes = 32;
constexpr u64 kReadsPerProbe = 1500;
/// Rounds go on until they have read the first of these for each sample, and up to the second while that tells nothing.
constexpr u64 kLeastProbedReads = kProbes * kReadsPerProbe;
constexpr u64 kMostProbedReads = 8 * kLeastProbedReads;
constexpr u64 kMostSamplesToScale = 64;

using ProbesBySample = std::vector<std::vector<learn::DepthProbe>>;

class Prober {
 public:
  Prober(const alignments::ReadFiles& files, const fasta::Reference& reference, const reads::ReadFilter& filter)
      : loader_(files, reference.indexed_path(), filter), in_bin_(files.samples().size()) {}

  /// Reads whole bins off the stretch until it has `enough` reads, and returns their number.
  u64 read_on(load::Stretch& stretch, u64 enough, std::size_t probe, ProbesBySample& probes) {
    u64 reads = 0;
    const auto close_bin = [&] {
      for (const int sample : std::exchange(present_, {}))
        probes[sample][probe].add_bin(std::exchange(in_bin_[sample], 0));
    };
    while (!stretch.empty() && reads < enough) {
      Range& left = stretch.back().range;
      int bin = -1;
      int stop = left.end;
      loader_.each_kept(stretch.back(), [&](const Read& read) {
        if (read.pos < left.begin) return true;
        if (std::exchange(bin, read.pos / learn::kProbeBinLength) != read.pos / learn::kProbeBinLength) {
          close_bin();
          if (reads >= enough) stop = read.pos;
        }
        if (stop < left.end) return false;
        ++reads;
        if (is_first(read) && in_bin_[read.sample]++ == 0) present_.push_back(read.sample);
        return true;
      });
      close_bin();
      left.begin = stop;
      if (left.empty()) stretch.pop_back();
    }
    return reads;
  }

  /// The same where reads may be long. Such a read counts in each bin that it covers.
  u64 read_cells_on(load::Stretch& stretch, u64 enough, std::size_t probe, ProbesBySample& probes) {
    constexpr int kBins = 100;
    u64 counted = 0;
    while (!stretch.empty() && counted < enough) {
      auto& [contig, left] = stretch.back();
      const int first = loader_.first_covered(stretch.back()).value_or(left.end);
      const Range cell = Range{first, first + (kBins * learn::kProbeBinLength)}.within(left);
      std::map<int, std::array<int, kBins>> by_sample;
      const auto count = [&](const Read& read) {
        if (!read.is_long && !is_first(read)) return true;
        const Range part = counted_range(read).within(cell).shifted(-cell.begin);
        for (int at = part.begin; at < part.end; at += learn::kProbeBinLength, ++counted)
          ++by_sample[read.sample][at / learn::kProbeBinLength];
        return true;
      };
      if (!cell.empty()) loader_.each_kept({contig, cell}, count);
      for (const auto& [sample, bins] : by_sample) {
        for (const int fragments : bins) probes[sample][probe].add_bin(fragments);
      }
      left.begin = cell.end;
      if (left.empty()) stretch.pop_back();
    }
    return counted;
  }

 private:
  /// A short read counts where it starts.
  static Range counted_range(const Read& read) {
    int span = 0;
    for (const u32 element : read.cigar) span += is_aligned(op_of(element)) ? length_of(element) : 0;
    return {read.pos, read.pos + (read.is_long ? span : 1)};
  }

  static bool is_first(const Read& read) {
    return !read.has(flag::kSupplementary) && (read.has(flag::kFirstOfPair) || !read.has(flag::kPaired));
  }

  load::ReadLoader loader_;
  std::vector<int> in_bin_;   ///< by sample
  std::vector<int> present_;  ///< the samples with a fragment in the bin
};

/// The autosomes, X and Y, the last two without their pseudoautosomal regions.
std::array<std::vector<Interval>, 3> chromosome_kinds(std::span<const Contig> contigs,
                                                      const fasta::Reference& reference) {
  std::array<std::vector<Interval>, 3> kinds;
  for (int index = 0; index < size_of(contigs); ++index) {
    if (!reference.has(contigs[index].name)) continue;
    if (model::is_autosome(contigs[index])) kinds[0].push_back({index, {0, contigs[index].length}});
    const std::optional<model::SexChromosome> sex = model::sex_chromosome(contigs[index]);
    if (sex && sex->build != nullptr)
      kinds[sex->is_y ? 2 : 1].push_back({index, {sex->pseudoautosomal[0].end, sex->pseudoautosomal[1].begin}});
  }
  return kinds;
}

bool is_all_shotgun(const model::LearntModel& model, const std::string& sample) {
  for (std::size_t library = 0; library < model.libraries.size(); ++library) {
    if (model.libraries[library].name.sample == sample && model.designs[library] != model::Design::kShotgun)
      return false;
  }
  return true;
}

}  // namespace

void measure_sex_chromosomes(const alignments::ReadFiles& files, const fasta::Reference& reference,
                             const reads::ReadFilter& filter, model::LearntModel& model) {
  const auto kinds = chromosome_kinds(files.contigs(), reference);
  if (kinds[1].empty()) return;
  const u64 scale = std::min<u64>(model.samples.size(), kMostSamplesToScale);
  threads::Workers<Prober> probers([&] { return std::make_unique<Prober>(files, reference, filter); });
  const auto probe = [&](std::span<const Interval> intervals) {
    std::vector<load::Stretch> stretches = load::stretches_of(intervals, kProbes, learn::kProbeBinLength);
    ProbesBySample probes(model.samples.size(), std::vector<learn::DepthProbe>(kProbes));
    const auto all_tell = [&] {
      return std::ranges::all_of(probes, [](const auto& own) { return learn::typical_level(own).has_value(); });
    };
    for (u64 reads = 0; !std::ranges::all_of(stretches, &load::Stretch::empty) && reads < scale * kMostProbedReads &&
                        (reads < scale * kLeastProbedReads || !all_tell());) {
      threads::run_in_order(
          kProbes, probers,
          [&](Prober& prober, std::size_t index) {
            return (prober.*(files.has_long_reads() ? &Prober::read_cells_on : &Prober::read_on))(
                stretches[index], scale * kReadsPerProbe, index, probes);
          },
          [&](u64 more) { reads += more; });
    }
    return probes;
  };
  const ProbesBySample on_x = probe(kinds[1]);
  if (std::ranges::none_of(on_x, [](const auto& own) { return learn::typical_level(own).has_value(); })) return;
  const ProbesBySample on_autosomes = probe(kinds[0]);
  const ProbesBySample on_y = probe(kinds[2]);
  for (std::size_t sample = 0; sample < model.samples.size(); ++sample) {
    const std::optional<double> usual = learn::typical_level(on_autosomes[sample]);
    const std::optional<double> x = learn::typical_level(on_x[sample]);
    if (!usual || !x) continue;
    const auto percent = [&](double level) { return static_cast<int>(std::lround(100 * level / *usual)); };
    model::SampleChecks& checks = model.samples[sample].checks;
    checks.x_percent = percent(*x);
    // A panel may leave Y out.
    const bool has_reads =
        std::ranges::any_of(on_y[sample], [](const learn::DepthProbe& one) { return one.fragments() > 0; });
    if (!kinds[2].empty() && (has_reads || is_all_shotgun(model, model.samples[sample].name)))
      checks.y_percent = percent(learn::level_of_y(on_y[sample], *usual));
  }
}

}  // namespace plait::learning
