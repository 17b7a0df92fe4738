#include "callers/records/statistics.hpp"

#include <htslib/kfunc.h>
#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

namespace plait::records {
namespace {

// std::lgamma is not thread-safe: it writes the global signgam.
double log_factorial(int n) { return boost::math::lgamma(n + 1.0); }

double phred_of_tail(double probability) {
  constexpr double kMinProbability = 1e-300;
  return probability >= 1 ? 0 : -10 * std::log10(std::max(probability, kMinProbability));
}

}  // namespace

double fisher_strand(StrandTable table) {
  constexpr int kScaledReads = 200;
  const int total = table.ref_forward + table.ref_reverse + table.alt_forward + table.alt_reverse;
  if (total > 2 * kScaledReads) {
    for (int* cell : {&table.ref_forward, &table.ref_reverse, &table.alt_forward, &table.alt_reverse})
      *cell = *cell * kScaledReads / total;
  }
  double left = 0;
  double right = 0;
  double two_sided = 0;
  kt_fisher_exact(table.ref_forward, table.ref_reverse, table.alt_forward, table.alt_reverse, &left, &right,
                  &two_sided);
  return phred_of_tail(two_sided);
}

double strand_odds_ratio(StrandTable table) {
  const double ref = (table.ref_forward + 1.0) / (table.ref_reverse + 1.0);
  const double alt = (table.alt_forward + 1.0) / (table.alt_reverse + 1.0);
  return std::log(((ref / alt) + (alt / ref)) * std::min(ref, 1 / ref) / std::min(alt, 1 / alt));
}

std::optional<double> rank_sum(std::span<int> alt, std::span<int> ref) {
  if (alt.empty() || ref.empty()) return {};
  std::ranges::sort(alt);
  std::ranges::sort(ref);
  double wins = 0;
  double ties = 0;
  for (std::size_t a = 0, r = 0; a < alt.size() || r < ref.size();) {
    const int value = r == ref.size() || (a < alt.size() && alt[a] < ref[r]) ? alt[a] : ref[r];
    const auto lower_ref = static_cast<double>(r);
    double alts = 0;
    double refs = 0;
    for (; a < alt.size() && alt[a] == value; ++a) ++alts;
    for (; r < ref.size() && ref[r] == value; ++r) ++refs;
    wins += alts * (lower_ref + (refs / 2));
    ties += ((alts + refs) * (alts + refs) * (alts + refs)) - (alts + refs);
  }
  const auto pairs = static_cast<double>(alt.size() * ref.size());
  const auto n = static_cast<double>(alt.size() + ref.size());
  const double variance = pairs / 12 * (n + 1 - (ties / (n * (n - 1))));
  const double excess = wins - (pairs / 2);
  if (variance <= 0 || std::abs(excess) <= 0.5) return 0.0;
  return (excess - std::copysign(0.5, excess)) / std::sqrt(variance);
}

double excess_het(int hom_ref, int het, int hom_alt) {
  if (het < 2) return 0;
  const int samples = hom_ref + het + hom_alt;
  const int rare = het + (2 * std::min(hom_ref, hom_alt));
  const double log_total =
      log_factorial(2 * samples) - log_factorial(samples) - log_factorial(rare) - log_factorial((2 * samples) - rare);

  double tail = 0;
  for (int hets = het; hets <= rare; hets += 2) {
    const int rare_homs = (rare - hets) / 2;
    tail += std::exp((hets * std::numbers::ln2) - log_factorial(hets) - log_factorial(rare_homs) -
                     log_factorial(samples - hets - rare_homs) - log_total);
  }
  return phred_of_tail(tail);
}

}  // namespace plait::records
