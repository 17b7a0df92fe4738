#pragma once

#include <optional>

#include "src/compare/verdicts.hpp"

namespace plait::compare {

/// A count of records, with the breakdown that hap.py reports.
struct Records {
  u64 all = 0;
  u64 transitions = 0;
  u64 transversions = 0;
  u64 het = 0;
  u64 hom_alt = 0;

  Records& operator+=(const Records& other);
  Records& operator-=(const Records& other);
  friend Records operator+(Records a, const Records& b) { return a += b; }
};

/// A proportion with its 95% Wilson score interval.
struct Estimate {
  double value = 0;
  double low = 0;
  double high = 0;
};

/// Empty if there are no trials.
std::optional<Estimate> estimate(double successes, double trials);

/// TP and FN of the truth, and TP, FP and UNK of the query. Recall counts truth records, and precision query records.
struct Counts {
  Records truth_tp;
  Records truth_fn;
  Records query_tp;
  Records query_fp;
  Records query_unk;
  u64 wrong_genotype = 0;  ///< FP.gt: the FPs with an allele that the truth has
  u64 wrong_allele = 0;    ///< FP.al: the FPs near an FN

  void add(const Item& item, const Verdict& verdict);
  Counts& operator+=(const Counts& other);

  [[nodiscard]] Records truth() const { return truth_tp + truth_fn; }
  [[nodiscard]] Records query() const { return query_tp + query_fp + query_unk; }
  [[nodiscard]] u64 errors() const { return truth_fn.all + query_fp.all; }
  [[nodiscard]] std::optional<Estimate> recall() const;
  [[nodiscard]] std::optional<Estimate> precision() const;
  /// 0 if nothing matched; empty only if neither side has a confident record.
  [[nodiscard]] std::optional<Estimate> f1() const;
};

}  // namespace plait::compare
