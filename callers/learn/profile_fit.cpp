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
  /// In a targeted library, the deepest quarter of the bins has this share of the bases.
  constexpr double kTargetedShare = 0.7;
  LibraryCell all;
  std::vector<double> bins;
  for (const LibraryCell* cell : cells) {
    all.crowded_pairs += cell->crowded_pairs;
    all.same_ends += cell->same_ends;
    // The reads of a slice of a genome end within a cell.
    const auto start = static_cast<std::ptrdiff_t>(bins.size());
    bins.insert(bins.end(), cell->bases.begin(), cell->bases.end());
    while (std::ssize(bins) > start && bins.back() == 0) bins.pop_back();
  }
  if (all.has_fixed_ends()) return model::Design::kFixedEnds;
  const auto quarter = bins.begin() + (size_of(bins) / 4);
  std::ranges::nth_element(bins, quarter, std::greater());
  const double deepest = std::accumulate(bins.begin(), quarter, 0.0);
  return deepest > kTargetedShare * std::accumulate(quarter, bins.end(), deepest) ? model::Design::kTargeted
                                                                                  : model::Design::kShotgun;
}

/// One sample's part of a cell.
struct OwnCell {
  const SampleCell* counts;
  std::vector<u32> bases;  ///< by bin, of all its libraries
};

/// The SNPs in the bins that are deep enough to show them, and not so deep as to hold another copy.
struct SnpSurvey {
  std::vector<SnpReads> snps;
  i64 positions = 0;
};

SnpSurvey survey(std::span<const OwnCell> cells, std::span<const BinRun> runs, const model::EvenCoverage& coverage) {
  constexpr u32 kLeastBases = 5 * model::kBinLength;
  constexpr double kMaxRatio = 1.25;
  constexpr int kFlankBins = 3;
  SnpSurvey found;
  for (std::size_t cell = 0; cell < cells.size(); ++cell) {
    const std::vector<u32>& bases = cells[cell].bases;
    std::vector<bool> usable(bases.size());
    for (int bin = 0; bin < size_of(bases); ++bin) {
      const Range around = Range{bin, bin + 1}.padded(kFlankBins).within({0, size_of(bases)});
      usable[bin] =
          bases[bin] >= kLeastBases && (coverage.median == 0 || depth_ratio(coverage, runs[cell], around) < kMaxRatio);
      found.positions += usable[bin] ? model::kBinLength : 0;
    }
    std::ranges::copy_if(cells[cell].counts->snps, std::back_inserter(found.snps),
                         [&](const SnpReads& snp) { return usable[snp.bin]; });
  }
  return found;
}

model::Divergence fit_divergence(const SnpSurvey& survey) {
  /// The usual rate has the weight of this many positions.
  constexpr double kUsualPositions = 5000;
  int heterozygous = 0;
  int homozygous = 0;
  for (const SnpReads& snp : survey.snps) {
    if (5 * snp.alternate > 4 * snp.depth) {
      ++homozygous;
    } else if (5 * snp.alternate >= snp.depth) {
      ++heterozygous;
    }
  }
  const auto times_usual = [&](int count, double usual) {
    const double times =
        ((count / usual) + kUsualPositions) / (static_cast<double>(survey.positions) + kUsualPositions);
    return static_cast<int>(std::bit_floor(static_cast<u32>(std::clamp<double>(times, 1, model::kMaxDivergence))));
  };
  return {times_usual(heterozygous, model::Heterozygosity().snp),
          times_usual(homozygous, model::Heterozygosity().snp / 2)};
}

/// The share of a site's reads that have the ALT: a het's half, third or quarter, each either way; a contaminant's;
/// and those that take up errors and homozygous sites.
constexpr std::array kAltShares = {0.5, 1.0 / 3, 0.25, 0.1, 0.02, 0.002, 0.96};
constexpr std::size_t kHetShares = 3;
using ByShare = std::array<double, kAltShares.size()>;

/// Binomial, up to a factor, and given that the site has the two reads that it takes to be counted.
ByShare share_likelihoods(int alternate, int depth) {
  /// A site counts as no deeper than this, since real shares are not exact.
  constexpr double kMostDepth = 100;
  const double reads = std::min<double>(depth, kMostDepth);
  const double shown = std::max(2.0, alternate * reads / depth);
  const auto chance = [&](double share) {
    const double unseen = std::pow(1 - share, reads - 1) * (1 + ((reads - 1) * share));
    return std::pow(share, shown) * std::pow(1 - share, reads - shown) / (1 - unseen);
  };
  ByShare likelihoods{};
  for (std::size_t index = 0; index < likelihoods.size(); ++index) {
    const double share = kAltShares[index];
    likelihoods[index] = index < kHetShares ? (chance(share) + chance(1 - share)) / 2 : chance(share);
  }
  return likelihoods;
}

/// Expectation-maximisation of the weights of those shares.
model::AlleleBalance fit_balance(const SnpSurvey& survey, int best_mapq) {
  constexpr int kLeastDepth = 20;
  constexpr int kRounds = 50;
  /// The defaults have the weight of this many heterozygous sites.
  constexpr double kUsualSites = 4;
  /// Any sample has a few skewed sites, so this many are not counted toward a share.
  constexpr double kStraySites = 2;
  std::map<std::pair<int, int>, int> sites;
  for (const SnpReads& snp : survey.snps) {
    // Reads with a lower mapping quality may come from elsewhere, and are weighed as such.
    if (snp.depth >= kLeastDepth && 10 * snp.mapq >= 9 * best_mapq) ++sites[{snp.alternate, snp.depth}];
  }
  std::vector<std::pair<ByShare, int>> likelihoods;
  likelihoods.reserve(sites.size());
  for (const auto& [reads, count] : sites)
    likelihoods.emplace_back(share_likelihoods(reads.first, reads.second), count);

  const model::AlleleBalance usual;
  const ByShare defaults = {
      1, probability_of(usual.third), probability_of(usual.quarter), probability_of(usual.tenth), 1, 1, 1};
  ByShare weights = defaults;
  for (int round = 0; round < kRounds; ++round) {
    ByShare next{};
    for (const auto& [own, count] : likelihoods) {
      const double total = std::inner_product(own.begin(), own.end(), weights.begin(), 0.0);
      for (std::size_t share = 0; share < next.size(); ++share)
        next[share] += count * own[share] * weights[share] / total;
    }
    for (std::size_t share = 0; share < next.size(); ++share)
      weights[share] = (kUsualSites * defaults[share]) + std::max(0.0, next[share] - kStraySites);
  }
  // A share that is commoner than a half counts as being as common.
  const double heterozygous = weights[0] + weights[1] + weights[2];
  const auto phred = [&](double weight) {
    return std::clamp(phred_of(weight / heterozygous), 0, model::kMaxBalancePhred);
  };
  return {phred(weights[1]), phred(weights[2]), phred(weights[3])};
}

/// The highest mapping quality that one read in a hundred reaches.
int fit_best_mapq(std::span<const OwnCell> cells) {
  std::array<i64, kUniqueMappingQuality + 1> at_least{};
  for (const OwnCell& cell : cells) {
    i64 above = 0;
    for (int mapq = kUniqueMappingQuality; mapq >= 0; --mapq)
      at_least[mapq] += above += cell.counts->reads_by_mapq[mapq];
  }
  int best = kUniqueMappingQuality;
  while (100 * at_least[best] < at_least[0]) --best;
  return best;
}

/// Chimeric fragments show as discordant pairs, and those that join inside a read give false alleles. An aligner may
/// have other reasons to call many pairs discordant, so the odds have a limit.
int fit_chimeras(std::span<const OwnCell> cells) {
  constexpr double kOddsPerDiscordantShare = 0.25;
  constexpr int kLeastPhred = 17;
  double paired = 0;
  double discordant = 1;
  for (const OwnCell& cell : cells) {
    paired += cell.counts->paired_reads;
    discordant += cell.counts->discordant_reads;
  }
  if (paired == 0) return model::SampleProfile().chimeras;
  return std::clamp(phred_of(kOddsPerDiscordantShare * discordant / paired), kLeastPhred, model::kMaxBalancePhred);
}

model::SampleProfile fit_profile(std::span<const OwnCell> cells, std::span<const BinRun> runs) {
  model::SampleProfile profile;
  profile.coverage = fit_coverage(runs);
  const SnpSurvey snps = survey(cells, runs, profile.coverage);
  profile.divergence = fit_divergence(snps);
  profile.best_mapq = fit_best_mapq(cells);
  profile.chimeras = fit_chimeras(cells);
  profile.balance = fit_balance(snps, profile.best_mapq);
  return profile;
}

}  // namespace

void fit_profiles(std::span<const CellCensus> cells, model::LearntModel& model) {
  std::vector<std::vector<const LibraryCell*>> by_library(model.libraries.size());
  for (const CellCensus& cell : cells) {
    for (const auto& [library, counts] : cell.libraries) by_library[library].push_back(&counts);
  }
  for (std::size_t library = 0; library < by_library.size(); ++library)
    model.designs[library] = fit_design(by_library[library]);

  std::vector<std::vector<OwnCell>> by_sample(model.samples.size());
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
  for (std::size_t sample = 0; sample < by_sample.size(); ++sample)
    model.samples[sample].profile = fit_profile(by_sample[sample], shotgun_runs[sample]);
}

}  // namespace plait::learn
