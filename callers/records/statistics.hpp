#pragma once
// The tests behind the INFO fields, on GATK's scales.

#include <boost/container/small_vector.hpp>
#include <optional>

#include "plait/detail/base/limits.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::records {

/// FS: the Phred value of Fisher's two-sided exact test. Tables of over 400 reads are first scaled to 200.
double fisher_strand(StrandTable table);

/// SOR: the symmetric odds ratio, with one added to each cell.
double strand_odds_ratio(StrandTable table);

/// The Mann-Whitney test. Its values are qualities and distances in a read, so counting is cheaper than sorting.
class RankSum {
 public:
  /// All values must lie in `values`, which may not be empty.
  explicit RankSum(Range values) : lowest_(values.begin), by_value_(values.length()) {}

  void add(int value, bool is_alt, bool is_ref) {
    by_value_[value - lowest_] += (u64{is_alt} << kAltShift) + u64{is_ref};
  }
  /// The z of ALT against REF, corrected for ties and continuity; nothing if either has no value.
  [[nodiscard]] std::optional<double> z() const;

 private:
  static constexpr int kAltShift = 32;

  int lowest_;
  boost::container::small_vector<u64, kMaxReadLength / 2> by_value_;  ///< ALTs in the high half, REFs in the low
};

/// ExcessHet: the Phred-scaled probability of at least this many heterozygotes under Hardy-Weinberg equilibrium
/// (Wigginton et al. 2005).
double excess_het(int hom_ref, int het, int hom_alt);

}  // namespace plait::records
