#include "callers/records/statistics.hpp"

#include <algorithm>
#include <array>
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
  const std::array cells = {&table.ref_forward, &table.ref_reverse, &table.alt_forward, &table.alt_reverse};
  i64 total = 0;
  // A gVCF may give any numbers.
  for (int* cell : cells) total += * cell = std::max(0, *cell);
  if (total > i64{2} * kScaledReads) {
    for (int* cell : cells) *cell = static_cast<int>(i64{*cell} * kScaledReads / total);
  }
  // The weight of each table with these margins, by its number of forward REF reads, follows from that of the one
  // before. With at most 400 reads, all fit in a double.
  const int refs = table.ref_forward + table.ref_reverse;
  const int forward = table.ref_forward + table.alt_forward;
  const int spare = table.alt_reverse - table.ref_forward;
  const int least = std::max(0, -spare);
  const int tables = std::min(refs, forward) - least + 1;
  std::array<double, kScaledReads + 1> weights;
  weights[0] = 1;
  for (int index = 1; index < tables; ++index) {
    const int cell = least + index;
    weights[index] =
        weights[index - 1] * (static_cast<double>((refs - cell + 1) * (forward - cell + 1)) / (cell * (spare + cell)));
  }
  // A table that is as probable as this one, but for rounding, counts as at least as extreme.
  const double bound = weights[table.ref_forward - least] * (1 + 1e-8);
  double all = 0;
  double extreme = 0;
  for (const double weight : std::span(weights).first(tables)) {
    all += weight;
    extreme += static_cast<double>(weight < bound) * weight;
  }
  return phred_of_tail(extreme / all);
}

double strand_odds_ratio(StrandTable table) {
  const double ref = (table.ref_forward + 1.0) / (table.ref_reverse + 1.0);
  const double alt = (table.alt_forward + 1.0) / (table.alt_reverse + 1.0);
  return std::log(((ref / alt) + (alt / ref)) * std::min(ref, 1 / ref) / std::min(alt, 1 / alt));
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
