#include "callers/learn/profile_fit.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>

#include "callers/learn/coverage_fit.hpp"
#include "callers/model/error_model.hpp"
#include "plait/detail/base/phred.hpp"

namespace plait::learn {
namespace {

model::Design fit_design(std::span<const LibraryCell* const> cells) {
  /// In a targeted library, the deepest quarter of the bins has over this fraction of the bases.
  constexpr double kTargetedFraction = 0.7;
  LibraryCell all;
  std::vector<double> bins;
  for (const LibraryCell* cell : cells) {
    all.pairs_with_neighbours += cell->pairs_with_neighbours;
    all.same_ends += cell->same_ends;
    // Trailing empty bins are dropped, since the reads of a file cut from a genome end within a cell.
    const auto start = static_cast<std::ptrdiff_t>(bins.size());
    bins.insert(bins.end(), cell->bases.begin(), cell->bases.end());
    while (std::ssize(bins) > start && bins.back() == 0) bins.pop_back();
  }
  if (all.has_fixed_ends()) return model::Design::kFixedEnds;
  const auto quarter = bins.begin() + (size_of(bins) / 4);
  std::ranges::nth_element(bins, quarter, std::greater());
  const double deepest = std::accumulate(bins.begin(), quarter, 0.0);
  return deepest > kTargetedFraction * std::accumulate(quarter, bins.end(), deepest) ? model::Design::kTargeted
                                                                                     : model::Design::kShotgun;
}

/// One sample's part of a cell.
struct SampleBins {
  const SampleCell* counts;
  std::vector<u32> bases;  ///< by bin, summed over the sample's libraries
};

/// The SNPs in bins that are deep enough to show them, and not so deep as to suggest a collapsed paralog.
struct SnpSurvey {
  std::vector<SnpReads> snps;
  i64 positions = 0;
};

SnpSurvey survey(std::span<const SampleBins> cells, std::span<const BinRun> runs, const model::EvenCoverage& coverage) {
  constexpr u32 kMinBinBases = 5 * model::kBinLength;
  constexpr double kMaxRatio = 1.25;
  constexpr int kFlankBins = 3;
  SnpSurvey found;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::vector<u32>& bases = cells[cell].bases;
    std::vector<bool> usable(bases.size());
    for (int bin = 0; bin < size_of(bases); ++bin) {
      const Range around = Range{bin, bin + 1}.padded(kFlankBins).within({0, size_of(bases)});
      usable[bin] =
          bases[bin] >= kMinBinBases && (coverage.median == 0 || depth_ratio(coverage, runs[cell], around) < kMaxRatio);
      found.positions += usable[bin] ? model::kBinLength : 0;
    }
    std::ranges::copy_if(cells[cell].counts->snps, std::back_inserter(found.snps),
                         [&](const SnpReads& snp) { return usable[snp.bin]; });
  }
  return found;
}

model::Divergence fit_divergence(const SnpSurvey& survey) {
  /// The prior, a human's rate, has the weight of this many positions.
  constexpr double kPriorPositions = 5000;
  int heterozygous = 0;
  int homozygous = 0;
  // A SNP is heterozygous with an ALT fraction from 20 to 80%, and homozygous above that.
  for (const SnpReads& snp : survey.snps) {
    if (5 * snp.alternate > 4 * snp.depth) {
      ++homozygous;
    } else if (5 * snp.alternate >= snp.depth) {
      ++heterozygous;
    }
  }
  const auto times_usual = [&](int count, double usual) {
    const double times =
        ((count / usual) + kPriorPositions) / (static_cast<double>(survey.positions) + kPriorPositions);
    return static_cast<int>(std::bit_floor(static_cast<u32>(std::clamp<double>(times, 1, model::kMaxDivergence))));
  };
  return {times_usual(heterozygous, model::Heterozygosity().snp),
          times_usual(homozygous, model::Heterozygosity().snp / 2)};
}

/// The mixture components of a site's ALT fraction. The first three are heterozygous, with either allele as the minor
/// one. The fourth is contamination, and the rest absorb sequencing errors and homozygous sites.
constexpr std::array kAltFractions = {0.5, 1.0 / 3, 0.25, 0.1, 0.02, 0.002, 0.96};
constexpr std::size_t kHetFractions = 3;
using ByFraction = std::array<double, kAltFractions.size()>;

/// Binomial likelihoods up to a factor, conditional on the two ALT reads that a site needs to be counted.
ByFraction fraction_likelihoods(int alternate, int depth) {
  /// Deeper sites are scaled down to this, since real allele fractions are overdispersed.
  constexpr double kMaxDepth = 100;
  const double reads = std::min<double>(depth, kMaxDepth);
  const double alt_reads = std::max(2.0, alternate * reads / depth);
  const auto likelihood = [&](double fraction) {
    const double undetected = std::pow(1 - fraction, reads - 1) * (1 + ((reads - 1) * fraction));
    return std::pow(fraction, alt_reads) * std::pow(1 - fraction, reads - alt_reads) / (1 - undetected);
  };
  ByFraction likelihoods{};
  for (std::size_t index = 0; index < likelihoods.size(); ++index) {
    const double fraction = kAltFractions[index];
    likelihoods[index] =
        index < kHetFractions ? (likelihood(fraction) + likelihood(1 - fraction)) / 2 : likelihood(fraction);
  }
  return likelihoods;
}

/// Fits the weights of the binomial mixture by expectation-maximisation (docs/model.md, "Sample profile").
model::AlleleBalance fit_balance(const SnpSurvey& survey, int best_mapq) {
  constexpr int kMinDepth = 20;
  constexpr int kRounds = 50;
  /// The defaults have the weight of this many heterozygous sites.
  constexpr double kPriorSites = 4;
  /// Any sample has a few skewed sites, so this many are subtracted from each component.
  constexpr double kStraySites = 2;
  std::map<std::pair<int, int>, int> sites;
  for (const SnpReads& snp : survey.snps) {
    // Sites under 90% of the best MAPQ may have mismapped reads, which the artefact model handles separately.
    if (snp.depth >= kMinDepth && 10 * snp.mapq >= 9 * best_mapq) ++sites[{snp.alternate, snp.depth}];
  }
  std::vector<std::pair<ByFraction, int>> likelihoods;
  likelihoods.reserve(sites.size());
  for (const auto& [reads, count] : sites)
    likelihoods.emplace_back(fraction_likelihoods(reads.first, reads.second), count);

  const model::AlleleBalance usual;
  const ByFraction defaults = {
      1, probability_of(usual.third), probability_of(usual.quarter), probability_of(usual.tenth), 1, 1, 1};
  ByFraction weights = defaults;
  for (int round = 0; round < kRounds; ++round) {
    ByFraction next{};
    for (const auto& [site, count] : likelihoods) {
      const double total = std::inner_product(site.begin(), site.end(), weights.begin(), 0.0);
      for (std::size_t fraction = 0; fraction < next.size(); ++fraction)
        next[fraction] += count * site[fraction] * weights[fraction] / total;
    }
    for (std::size_t fraction = 0; fraction < next.size(); ++fraction)
      weights[fraction] = (kPriorSites * defaults[fraction]) + std::max(0.0, next[fraction] - kStraySites);
  }
  // The odds are against all heterozygous sites, and never exceed 1.
  const double heterozygous = weights[0] + weights[1] + weights[2];
  const auto phred = [&](double weight) {
    return std::clamp(phred_of(weight / heterozygous), 0, model::kMaxBalancePhred);
  };
  return {phred(weights[1]), phred(weights[2]), phred(weights[3])};
}

/// The 99th percentile of MAPQ.
int fit_best_mapq(std::span<const SampleBins> cells) {
  std::array<i64, kUniqueMappingQuality + 1> at_least{};
  for (const SampleBins& cell : cells) {
    i64 above = 0;
    for (int mapq = kUniqueMappingQuality; mapq >= 0; --mapq)
      at_least[mapq] += above += cell.counts->reads_by_mapq[mapq];
  }
  int best = kUniqueMappingQuality;
  while (100 * at_least[best] < at_least[0]) --best;
  return best;
}

/// Chimeric fragments show as discordant pairs, and those with the junction inside a read give false alleles. An
/// aligner may have other reasons to call many pairs discordant, so the odds are capped.
int fit_chimeras(std::span<const SampleBins> cells) {
  constexpr double kOddsPerDiscordantFraction = 0.25;
  constexpr int kMinPhred = 17;
  double paired = 0;
  double discordant = 1;
  for (const SampleBins& cell : cells) {
    paired += cell.counts->paired_reads;
    discordant += cell.counts->discordant_reads;
  }
  if (paired == 0) return model::SampleProfile().chimeras;
  return std::clamp(phred_of(kOddsPerDiscordantFraction * discordant / paired), kMinPhred, model::kMaxBalancePhred);
}

}  // namespace

void fit_profiles(std::span<const CellCensus> cells, model::LearntModel& model) {
  std::vector<std::vector<const LibraryCell*>> by_library(model.libraries.size());
  for (const CellCensus& cell : cells) {
    for (const auto& [library, counts] : cell.libraries) by_library[library].push_back(&counts);
  }
  for (std::size_t library = 0; library < by_library.size(); ++library)
    model.designs[library] = fit_design(by_library[library]);

  std::vector<std::vector<SampleBins>> by_sample(model.samples.size());
  std::vector<std::vector<BinRun>> shotgun_runs(model.samples.size());
  for (const CellCensus& cell : cells) {
    const std::vector<u32> no_bases(cell.gc_classes.size());
    for (const auto& [sample, counts] : cell.samples) {
      by_sample[sample].push_back({&counts, no_bases});
      shotgun_runs[sample].push_back({cell.contig, cell.gc_classes, no_bases});
    }
    for (const auto& [library, counts] : cell.libraries) {
      const auto add_to = [&](std::vector<u32>& sums) {
        std::ranges::transform(sums, counts.bases, sums.begin(), std::plus());
      };
      add_to(by_sample[counts.sample].back().bases);
      if (model.designs[library] == model::Design::kShotgun) add_to(shotgun_runs[counts.sample].back().bases);
    }
  }
  for (std::size_t sample = 0; sample < by_sample.size(); ++sample) {
    model::SampleProfile& profile = model.samples[sample].profile = {};
    profile.coverage = fit_coverage(shotgun_runs[sample]);
    const SnpSurvey snps = survey(by_sample[sample], shotgun_runs[sample], profile.coverage);
    profile.divergence = fit_divergence(snps);
    profile.best_mapq = fit_best_mapq(by_sample[sample]);
    profile.chimeras = fit_chimeras(by_sample[sample]);
    profile.balance = fit_balance(snps, profile.best_mapq);
  }
}

}  // namespace plait::learn
