#pragma once
// Counts what the fragments of a record show, for its annotations. docs/architecture.md says how to add one.

#include <cmath>

#include "callers/genotype/allele_support.hpp"
#include "callers/records/flat_record.hpp"

namespace plait::records {

/// The fragments of a record.
struct RecordSupport {
  u64 events = 0;                  ///< a fragment is represented by its first read over one of these
  const signed char* by_fragment;  ///< the index of the listed allele that it favours, kUndecided or kElsewhere
};

/// How many fragments of REF and of ALT have a value.
struct RankCounts {
  u32 refs = 0;
  u32 alts = 0;
};

/// The Mann-Whitney z of ALT against REF, corrected for ties and continuity; nothing if either has no value. Values are
/// qualities and distances in a read, so counting is cheaper than sorting.
PLAIT_HD inline std::optional<double> rank_sum_z(std::span<const RankCounts> by_value) {
  i64 all_alts = 0;
  i64 lower_refs = 0;
  i64 twice_wins = 0;
  i64 cubes = 0;
  for (const RankCounts counts : by_value) {
    const i64 both = counts.alts + counts.refs;
    twice_wins += counts.alts * ((2 * lower_refs) + counts.refs);
    cubes += both * both * both;
    all_alts += counts.alts;
    lower_refs += counts.refs;
  }
  if (all_alts == 0 || lower_refs == 0) return {};
  const double wins = static_cast<double>(twice_wins) / 2;
  const auto ties = static_cast<double>(cubes - all_alts - lower_refs);
  const auto pairs = static_cast<double>(all_alts * lower_refs);
  const auto n = static_cast<double>(all_alts + lower_refs);
  const double variance = pairs / 12 * (n + 1 - (ties / (n * (n - 1))));
  const double excess = wins - (pairs / 2);
  if (variance <= 0 || (excess <= 0.5 && excess >= -0.5)) return 0.0;
  return (excess - (excess < 0 ? -0.5 : 0.5)) / std::sqrt(variance);
}

template <LaneGroup Lanes>
class ReadTallies {
 public:
  /// It needs what it takes from `memory` only while it lives.
  PLAIT_HD ReadTallies(Lanes lanes, Workspace memory, const fragments::Fragments& fragments, RecordSupport support)
      : lanes_(lanes), memory_(memory), alleles_(support.by_fragment) {
    reads_ = memory_.fill(lanes, fragments.count(), [&](int fragment) {
      if (alleles_[fragment] == genotype::kElsewhere) return Shown{};
      const auto [read, at_event, fits] = fragments.read_over(fragment, support.events);
      return Shown{{read.mapq, at_event.quality, at_event.end_distance},
                   read.reverse,
                   fits && read.mapq >= kTrustedMappingQuality};
    });
    trusts_all_ =
        first_where(lanes, {0, count()}, [&](int fragment) { return reads_[fragment].is_trusted; }) == count();
  }

  /// Sets the record's tally, and its allele-specific annotations if it has room for them.
  PLAIT_HD void annotate(FlatRecord record) {
    const auto [counted, squares, refs, reverse_refs, alts, reverse_alts] = lanes_.total(count(), [&](int fragment) {
      const u32 trusted = is_trusted(fragment) ? 1 : 0;
      const u32 is_ref = trusted & u32{alleles_[fragment] == 0};
      const u32 is_alt = trusted & u32{alleles_[fragment] > 0};
      const u32 reverse = reads_[fragment].reverse ? 1 : 0;
      return std::array{trusted, trusted * mapq_square(fragment), is_ref, is_ref & reverse, is_alt, is_alt & reverse};
    });
    const ReadTally tally{static_cast<int>(counted),
                          squares,
                          {static_cast<int>(refs - reverse_refs), static_cast<int>(reverse_refs),
                           static_cast<int>(alts - reverse_alts), static_cast<int>(reverse_alts)},
                          {}};
    lanes_.once([&] {
      record->tally = tally;
      record->is_annotated = true;
      for (AlleleAnnotations& allele : record.by_allele()) allele = AlleleAnnotations();
    });
    if (refs > 0 && alts > 0) test_ranks(memory_, {1, record->allele_count}, record->tally.rank_sums);
    for (int allele = 1; allele < record->annotated_alleles; ++allele)
      test_ranks(memory_, {allele, allele + 1}, record.by_allele()[allele].rank_sums);
  }

  /// Sets each allele's strand counts and sum of squared MAPQs, from all fragments or from the trusted ones.
  PLAIT_HD void count_by_allele(FlatRecord record, bool counts_all) const {
    for (int allele = 0; allele < record->annotated_alleles; ++allele) {
      const auto sums = lanes_.total(count(), [&](int fragment) {
        const u32 counts = alleles_[fragment] == allele && (counts_all || is_trusted(fragment)) ? 1 : 0;
        const u32 reverse = reads_[fragment].reverse ? 1 : 0;
        return std::array{counts & ~reverse, counts & reverse, counts * mapq_square(fragment)};
      });
      lanes_.once([&] {
        AlleleAnnotations& own = record.by_allele()[allele];
        own.forward = static_cast<int>(sums[0]);
        own.reverse = static_cast<int>(sums[1]);
        own.mapq_squares = sums[2];
      });
    }
  }

 private:
  enum Ranked : u8 { kMapq, kBaseQuality, kEndDistance, kRanked };

  struct Shown {
    std::array<u16, kRanked> values;
    bool reverse;
    bool is_trusted;  ///< GATK would keep the read
  };

  [[nodiscard]] PLAIT_HD int count() const { return size_of(reads_); }
  [[nodiscard]] PLAIT_HD u32 mapq_square(int fragment) const {
    return u32{reads_[fragment].values[kMapq]} * reads_[fragment].values[kMapq];
  }
  /// To stay on GATK's scales, the annotations use only the reads that GATK would keep, if there are any.
  [[nodiscard]] PLAIT_HD bool is_trusted(int fragment) const {
    return trusts_all_ ? alleles_[fragment] != genotype::kElsewhere : reads_[fragment].is_trusted;
  }

  /// Tests the trusted fragments of the alleles in `alts` against those of REF.
  PLAIT_OUTLINED void test_ranks(Workspace memory, Range alts, RankSums& sums) const {
    std::array<std::span<RankCounts>, kRanked> histograms;
    for (int kind = 0; kind < kRanked; ++kind) {
      const u64 highest = lanes_.highest(count(), [&](int fragment) { return reads_[fragment].values[kind]; });
      histograms[kind] = memory.fill(lanes_, static_cast<int>(highest) + 1, [](int) { return RankCounts(); });
    }
    lanes_.each(count(), [&](int fragment) {
      const bool is_alt = alts.contains(alleles_[fragment]);
      if (!is_trusted(fragment) || (!is_alt && alleles_[fragment] != 0)) return;
      for (int kind = 0; kind < kRanked; ++kind) {
        RankCounts& counts = histograms[kind][reads_[fragment].values[kind]];
        Lanes::add(is_alt ? counts.alts : counts.refs, 1);
      }
    });
    lanes_.each(kRanked, [&](int kind) {
      const std::array results = {&sums.mapq, &sums.base_quality, &sums.read_position};
      *results[kind] = rank_sum_z(histograms[kind]);
    });
  }

  Lanes lanes_;
  Workspace memory_;
  const signed char* alleles_;  ///< by fragment
  std::span<const Shown> reads_;
  bool trusts_all_ = false;
};

}  // namespace plait::records
