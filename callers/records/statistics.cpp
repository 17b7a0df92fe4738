#include "callers/records/statistics.hpp"

#include <htslib/kfunc.h>
#include <algorithm>
#include <boost/container/small_vector.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <numbers>

#include "plait/detail/base/limits.hpp"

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

// The values are qualities and distances in a read, so counting them is cheaper than sorting them.
std::optional<double> rank_sum(std::span<const int> alt, std::span<const int> ref) {
  if (alt.empty() || ref.empty()) return {};
  const int lowest = std::min(std::ranges::min(alt), std::ranges::min(ref));
  const int highest = std::max(std::ranges::max(alt), std::ranges::max(ref));
  if (lowest == highest) return 0.0;
  struct Counts {
    int alts;
    int refs;
  };
  boost::container::small_vector<Counts, kMaxReadLength / 2> by_value(highest - lowest + 1);
  for (const int value : alt) ++by_value[value - lowest].alts;
  for (const int value : ref) ++by_value[value - lowest].refs;
  i64 lower_refs = 0;
  i64 twice_wins = 0;
  i64 tied = 0;
  for (const auto [alts, refs] : by_value) {
    const i64 both = alts + refs;
    twice_wins += alts * ((2 * lower_refs) + refs);
    tied += (both * both * both) - both;
    lower_refs += refs;
  }
  const double wins = static_cast<double>(twice_wins) / 2;
  const auto ties = static_cast<double>(tied);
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
