#include "src/compare/counts.hpp"

#include <algorithm>

namespace plait::compare {
namespace {

constexpr std::array kKinds = {&Records::all, &Records::transitions, &Records::transversions, &Records::het,
                               &Records::hom_alt};

std::optional<Estimate> share_of_true(const Records& right, const Records& wrong) {
  return estimate(static_cast<double>(right.all), static_cast<double>(right.all + wrong.all));
}

}  // namespace

Records& Records::operator+=(const Records& other) {
  for (const auto kind : kKinds) this->*kind += other.*kind;
  return *this;
}

Records& Records::operator-=(const Records& other) {
  for (const auto kind : kKinds) this->*kind -= other.*kind;
  return *this;
}

std::optional<Estimate> estimate(double successes, double trials) {
  constexpr double kZ = 1.959964;  // the 97.5% quantile of the normal distribution
  if (trials <= 0) return {};
  const double centre = (successes + (kZ * kZ / 2)) / (trials + (kZ * kZ));
  const double half =
      kZ * std::sqrt((successes * (trials - successes) / trials) + (kZ * kZ / 4)) / (trials + (kZ * kZ));
  return Estimate{successes / trials, std::max(0.0, centre - half), std::min(1.0, centre + half)};
}

void Counts::add(const Item& item, const Verdict& verdict) {
  const Records one{1, item.traits.transitions, item.traits.transversions,
                    item.traits.zygosity == Zygosity::kHet ? 1U : 0U,
                    item.traits.zygosity == Zygosity::kHomAlt ? 1U : 0U};
  const bool truth = item.side == kTruth;
  if (verdict.decision == Decision::kTrue) (truth ? truth_tp : query_tp) += one;
  if (verdict.decision == Decision::kUnknown && !truth) query_unk += one;
  if (verdict.decision != Decision::kFalse) return;
  (truth ? truth_fn : query_fp) += one;
  if (!truth && verdict.match_kind == MatchKind::kAllele) ++wrong_genotype;
  if (!truth && verdict.match_kind == MatchKind::kNearby) ++wrong_allele;
}

Counts& Counts::operator+=(const Counts& other) {
  truth_tp += other.truth_tp;
  truth_fn += other.truth_fn;
  query_tp += other.query_tp;
  query_fp += other.query_fp;
  query_unk += other.query_unk;
  wrong_genotype += other.wrong_genotype;
  wrong_allele += other.wrong_allele;
  return *this;
}

std::optional<Estimate> Counts::recall() const { return share_of_true(truth_tp, truth_fn); }
std::optional<Estimate> Counts::precision() const { return share_of_true(query_tp, query_fp); }

// F1 is 2J / (1 + J) for the share J of matches among matches and errors, which has a binomial interval.
std::optional<Estimate> Counts::f1() const {
  const double r = recall().value_or(Estimate{}).value;
  const double p = precision().value_or(Estimate{}).value;
  const double value = r + p > 0 ? 2 * r * p / (r + p) : 0;
  const auto trials = static_cast<double>(std::max(truth_tp.all, query_tp.all) + errors());
  const std::optional<Estimate> share = estimate(trials * value / (2 - value), trials);
  if (!share) return {};
  return Estimate{value, 2 * share->low / (1 + share->low), 2 * share->high / (1 + share->high)};
}

}  // namespace plait::compare
