#include "callers/learn/contamination_fit.hpp"

#include <algorithm>
#include <boost/math/tools/minima.hpp>
#include <cmath>
#include <numeric>

#include "callers/model/sample_checks.hpp"

// A contaminant with the share c of the fragments gives the ALT fractions c/2 and c where the sample has no ALT, and
// 1 - c/2 and 1 - c where it is homozygous. The neutral frequency spectrum says how many such sites there are for each
// of the sample's heterozygous ones. Sites are fitted as a mixture of these and of all else that a clean sample shows,
// and c maximises the fit. docs/sample-checks.md has the equations.
namespace plait::learn {
namespace {

/// Deeper sites are scaled down to this.
constexpr int kMaxSiteDepth = 500;
constexpr int kMinSiteDepth = 6;
/// The gamma shape of a true allele's fraction among sites, and of an error's.
constexpr double kAlleleShape = 100;
constexpr double kErrorShape = 0.5;
/// The gamma shape of the number of a contaminant's sites around the expected. Linkage makes it vary, most where
/// it is homozygous. These are for a megabase of two Europeans.
constexpr double kHetCountShape = 5;
constexpr double kHomCountShape = 1.5;
/// Sites of any fraction, as mismapping gives them, are expected at this rate for each heterozygous one.
constexpr double kOddSitesPerHet = 0.03;
/// More sites than those of about a human megabase weigh only as much.
constexpr double kMostDiversity = 750;
/// The gain in log likelihood that shows contamination, and the loss that rules a fraction out.
constexpr double kShowingGain = 4.5;
constexpr double kOverwhelmingGain = 13.5;
constexpr double kExcludingLoss = 2;
/// A sample counts as measured and clean if this fraction is ruled out.
constexpr double kMustBeExcluded = 0.05;
constexpr std::array kCoarseFractions = {0.0,  0.005, 0.012, 0.025, kMustBeExcluded, 0.08, 0.12, 0.17,
                                         0.23, 0.3,   0.4,   0.5};

/// Sites whose ALT fraction is Beta(alt, ref). Their number has a gamma prior, or none if `shape` is 0.
struct SiteKind {
  double alt;
  double ref;
  double shape = 0;
  double expected = 1;
};

SiteKind at_fraction(double fraction, double shape = kAlleleShape) {
  const double total = shape / std::min(fraction, 1 - fraction);
  return {total * fraction, total * (1 - fraction)};
}

SiteKind expecting(SiteKind kind, double shape, double sites) { return {kind.alt, kind.ref, shape, sites}; }

class SiteMixture {
 public:
  SiteMixture(std::span<const AlleleCensus> cells, int ploidy) : ploidy_(ploidy) {
    std::map<AlleleReads, int> by_reads;
    ErrorCounts counts;
    std::array<std::array<int, 4>, 4> homozygous{};
    for (const AlleleCensus& cell : cells) {
      for (int base = 0; base < 4; ++base) {
        counts.bases[base] += cell.counts.bases[base];
        std::ranges::transform(counts.errors[base], cell.counts.errors[base], counts.errors[base].begin(), std::plus());
      }
      for (const SnpSite& site : cell.sites) {
        const int depth = site.all.depth();
        if (depth < kMinSiteDepth) continue;
        const int alt = depth > kMaxSiteDepth ? ((site.all.alt * kMaxSiteDepth) + (depth / 2)) / depth : site.all.alt;
        if (alt >= 2) ++by_reads[{std::min(depth, kMaxSiteDepth) - alt, alt}];
        if (4 * site.all.alt > 3 * depth) ++homozygous[site.alt][site.ref];
      }
    }
    sites_.assign(by_reads.begin(), by_reads.end());
    set_error_rate(counts, homozygous);
    count_true_sites();
    limit_weight();
    if (true_sites_ > 0) add_clean_kinds();
  }

  [[nodiscard]] int true_sites() const { return true_sites_; }

  /// The log likelihood at the best numbers of sites. Without `in_homozygous` the alleles only add to the reference, as
  /// those of a mosaic do.
  [[nodiscard]] double fit(double fraction, bool in_homozygous = true) const {
    std::vector<Component> components = clean_;
    const auto add = [&](double minor, double shape, double sites_without_alt, double homozygous_sites) {
      components.push_back(component(expecting(at_fraction(minor + error_), shape, sites_without_alt)));
      if (in_homozygous)
        components.push_back(component(expecting(at_fraction(1 - minor - error_), shape, homozygous_sites)));
    };
    if (fraction > 0 && ploidy_ == 1) add(fraction, kHetCountShape, diversity_ / 2, diversity_ / 2);
    if (fraction > 0 && ploidy_ == 2) {
      add(fraction / 2, kHetCountShape, diversity_ / 2, varying_homozygous_ / 3);
      add(fraction, kHomCountShape, diversity_ / 12, varying_homozygous_ / 6);
    }
    return maximise(components);
  }

 private:
  struct Component {
    SiteKind kind;
    std::vector<double> chances;  ///< of each of `sites_`
    double seen = 0;              ///< the chance that a site has the two ALT fragments that it needs to be counted
  };

  /// The rate at which the homozygous sites show REF by error.
  void set_error_rate(const ErrorCounts& counts, const std::array<std::array<int, 4>, 4>& homozygous) {
    constexpr double kUsualRate = 1e-4;
    double sum = kUsualRate;
    int sites = 1;
    for (int alt = 0; alt < 4; ++alt) {
      for (int ref = 0; ref < 4; ++ref) {
        sum += homozygous[alt][ref] * (static_cast<double>(counts.errors[alt][ref]) + kUsualRate) /
               static_cast<double>(counts.bases[alt] + 1);
        sites += homozygous[alt][ref];
      }
    }
    error_ = std::clamp(sum / sites, kUsualRate / 10, 0.01);
  }

  /// An inbred or haploid sample has few heterozygous sites, so its homozygous ones set a floor on the diversity.
  void count_true_sites() {
    int heterozygous = 0;
    for (const auto& [reads, count] : sites_) {
      if (10 * reads.alt < 3 * reads.depth()) continue;
      depths_[reads.depth()] += static_cast<int>(count);
      true_sites_ += static_cast<int>(count);
      heterozygous += 10 * reads.alt <= 7 * reads.depth() ? static_cast<int>(count) : 0;
    }
    const int homozygous = true_sites_ - heterozygous;
    // A neutral population gives half as many homozygous sites as heterozygous ones. Far more are fixed differences
    // from the reference, or those of an inbred line.
    constexpr double kMostPerHet = 0.75;
    constexpr double kLeastVaryingShare = 0.25;
    varying_homozygous_ =
        std::max({1.0, kLeastVaryingShare * homozygous, std::min<double>(homozygous, kMostPerHet * heterozygous)});
    diversity_ = ploidy_ == 1 ? std::max(1, true_sites_)
                              : std::max((heterozygous / 2.0) + varying_homozygous_, homozygous / 2.0);
  }

  /// No mixture fits real reads exactly. With ever more sites, a slightly better fit of the mismapped ones would
  /// outweigh the priors on the numbers of sites, and so pass for a contaminant.
  void limit_weight() {
    const double weight = std::min(1.0, kMostDiversity / diversity_);
    for (auto& [reads, count] : sites_) count *= weight;
    diversity_ *= weight;
    varying_homozygous_ *= weight;
  }

  void add_clean_kinds() {
    // Thirds are those of a trisomy or a duplication, and the next two those of biased capture.
    for (const double fraction : {0.5, 1.0 / 3, 2.0 / 3, 0.42, 0.58}) {
      const SiteKind kind = at_fraction(fraction);
      clean_.push_back(component(ploidy_ == 2 ? kind : expecting(kind, 1, kOddSitesPerHet * diversity_)));
    }
    for (const double fraction : {1 - error_, error_, 0.005})
      clean_.push_back(component(at_fraction(fraction, kErrorShape)));
    // Mismapped reads give alleles of any fraction, most of them minor, and REF to a few homozygous sites.
    for (const SiteKind kind : {SiteKind{1, 1}, SiteKind{1, 8}, SiteKind{4, 30}})
      clean_.push_back(component(expecting(kind, 1, kOddSitesPerHet * diversity_)));
    clean_.push_back(component(expecting({15, 1}, 1, kOddSitesPerHet * varying_homozygous_ / 2)));
  }

  [[nodiscard]] Component component(SiteKind kind) const {
    // The beta-binomial's ratios of gamma functions, as sums of logarithms.
    const auto rising = [](double from) {
      std::array<double, kMaxSiteDepth + 1> sums{};
      for (int count = 0; count < kMaxSiteDepth; ++count) sums[count + 1] = sums[count] + std::log(from + count);
      return sums;
    };
    static const auto factorials = rising(1);
    const auto alts = rising(kind.alt);
    const auto refs = rising(kind.ref);
    const auto both = rising(kind.alt + kind.ref);
    const auto chance = [&](AlleleReads reads) {
      return std::exp(factorials[reads.depth()] - factorials[reads.alt] - factorials[reads.ref] + alts[reads.alt] +
                      refs[reads.ref] - both[reads.depth()]);
    };
    Component made{kind, std::vector<double>(sites_.size())};
    std::ranges::transform(sites_, made.chances.begin(), [&](const auto& site) { return chance(site.first); });
    for (const auto& [depth, count] : depths_)
      made.seen += (1 - chance({depth, 0}) - chance({depth - 1, 1})) * count / true_sites_;
    return made;
  }

  /// Expectation-maximisation of each component's number of sites, which are Poisson.
  [[nodiscard]] double maximise(std::span<const Component> components) const {
    constexpr int kRounds = 60;
    constexpr double kSettledGain = 0.01;
    std::vector<double> numbers;
    for (const auto& [kind, chances, seen] : components)
      numbers.push_back(kind.shape > 0 ? kind.expected : diversity_ / (4 * seen));
    std::vector<double> totals(sites_.size());
    double best = -std::numeric_limits<double>::infinity();
    for (int round = 0; round < kRounds; ++round) {
      std::ranges::fill(totals, 1e-200);
      double fit = 0;
      for (std::size_t index = 0; index < components.size(); ++index) {
        const auto& [kind, chances, seen] = components[index];
        for (std::size_t site = 0; site < totals.size(); ++site) totals[site] += numbers[index] * chances[site];
        const double ratio = numbers[index] / kind.expected;
        fit += (kind.shape > 0 ? kind.shape * (std::log(ratio) - ratio + 1) : 0) - (numbers[index] * seen);
      }
      for (std::size_t site = 0; site < totals.size(); ++site) {
        fit += sites_[site].second * std::log(totals[site]);
        totals[site] = sites_[site].second / totals[site];
      }
      if (fit - std::exchange(best, fit) < kSettledGain) break;
      for (std::size_t index = 0; index < components.size(); ++index) {
        const auto& [kind, chances, seen] = components[index];
        const double taken = numbers[index] * std::inner_product(chances.begin(), chances.end(), totals.begin(), 0.0);
        numbers[index] = (kind.shape + taken) / ((kind.shape / kind.expected) + seen);
      }
    }
    return best;
  }

  int ploidy_;
  std::vector<std::pair<AlleleReads, double>> sites_;  ///< with their numbers
  std::map<int, int> depths_;                          ///< of the sites that the sample itself varies at
  int true_sites_ = 0;
  double diversity_ = 0;           ///< the sites at which two chromosomes of the population differ
  double varying_homozygous_ = 0;  ///< the homozygous sites at which the population varies
  double error_ = 0;
  std::vector<Component> clean_;
};

/// The posterior mean under a flat prior, summed outwards from the peak. With few sites, the peak itself lies too low.
double mean_fraction(const SiteMixture& mixture, double peak, double best) {
  constexpr double kStep = 1.15;
  constexpr int kMostSteps = 10;
  constexpr double kLeastWeight = 0.02;
  double weights = peak;
  double sum = peak * peak;
  for (const int direction : {-1, 1}) {
    double weight = 1;
    for (int step = 1; step <= kMostSteps && weight > kLeastWeight; ++step) {
      const double fraction = peak * std::pow(kStep, direction * step);
      weight = fraction > kCoarseFractions.back() ? 0 : std::exp(mixture.fit(fraction) - best);
      weights += weight * fraction;
      sum += weight * fraction * fraction;
    }
  }
  return sum / weights;
}

}  // namespace

std::optional<double> fit_contamination(std::span<const AlleleCensus> cells, int ploidy) {
  constexpr int kLeastTrueSites = 12;
  // Fewer sites often lie on one haplotype, which a contaminant may share.
  constexpr int kLeastSitesOfClean = 40;
  const SiteMixture mixture(cells, ploidy);
  if (mixture.true_sites() < kLeastTrueSites) return {};
  std::array<double, kCoarseFractions.size()> fits{};
  std::ranges::transform(kCoarseFractions, fits.begin(), [&](double fraction) { return mixture.fit(fraction); });
  const int coarse = static_cast<int>(std::ranges::max_element(fits) - fits.begin());
  double fraction = 0;
  double best = fits[0];
  if (coarse > 0) {
    constexpr int kBits = 7;
    const auto found = boost::math::tools::brent_find_minima(
        [&](double log_fraction) { return -mixture.fit(std::exp(log_fraction)); },
        std::log(std::max(kCoarseFractions[coarse - 1], kCoarseFractions[1] / 5)),
        std::log(kCoarseFractions[std::min(coarse + 1, size_of(fits) - 1)]), kBits);
    fraction = std::exp(found.first);
    best = -found.second;
  }
  // Minor alleles alone may be a mosaic's or a paralog's. Only a contaminant also brings REF to homozygous sites.
  const double over_mosaic = best - std::max(fits[0], mixture.fit(fraction, false));
  if (over_mosaic >= kShowingGain || (best - fits[0] >= kOverwhelmingGain && over_mosaic >= kExcludingLoss))
    return mean_fraction(mixture, fraction, best);
  const double if_contaminated = fits[std::ranges::find(kCoarseFractions, kMustBeExcluded) - kCoarseFractions.begin()];
  const bool is_clean = mixture.true_sites() >= kLeastSitesOfClean && fraction < model::kLeastAppliedContamination &&
                        best - if_contaminated >= kExcludingLoss;
  return is_clean ? std::optional(fraction) : std::nullopt;
}

}  // namespace plait::learn
