#include "callers/pairhmm/pair_hmm_simd.hpp"

#include <algorithm>
#include <vector>

#include "callers/pairhmm/haplotype_path.hpp"
#include "callers/pairhmm/pair_hmm.hpp"

// Highway compiles this file once for each instruction set.
// Vectors of unknown size cannot stand in arrays.
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128 | HWY_RVV)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "callers/pairhmm/pair_hmm_simd.cpp"
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::pairhmm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Scores one vector of reads along the path of their haplotypes.
template <class Real>
class ReadVector {
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;

 public:
  static constexpr int kWidth = hn::MaxLanes(Tag());
  struct alignas(sizeof(Real) * kWidth) Lanes : std::array<Real, kWidth> {};

  /// Takes up to kWidth reads.
  void load(const PairBatchView& pairs, std::span<const u32> reads) {
    u32 longest = 0;
    for (const u32 read : reads) longest = std::max(longest, pairs.reads[read].bases.count);
    const int count = static_cast<int>((longest + kRows - 1) / kRows * kRows);
    constexpr Real kAny = 0.25;
    Lanes any;
    any.fill(kAny);
    bases_.assign(count + 1, {{any, any, any, any}, any});
    Lanes first_rows;
    first_rows.fill(count);
    const Real* phreds = phred_table<Real>().data();
    const BaseColumnsView columns = pairs.columns;
    for (int lane = 0; lane < size_of(reads); ++lane) {
      const Extent read = pairs.reads[reads[lane]].bases;
      first_rows[lane] = count - read.count;
      ReadBases* out = &bases_[count - read.count];
      for (u32 at = read.first; at < read.end(); ++at, ++out) {
        const Errors<Real> errors = errors_at(columns, at, phreds);
        out->errors.base[lane] = errors.base;
        out->errors.insertion[lane] = errors.insertion;
        out->errors.deletion[lane] = errors.deletion;
        out->errors.extension[lane] = errors.extension;
        out->base[lane] = columns.bases[at];
      }
    }
    rows_.resize(count);
    for (int row = 0; row < count; ++row) make_rows(&bases_[row], first_rows, row, row + 1 == count, rows_[row]);
  }

  /// Calls `take(sums)` at each haplotype's end, with a sum for each lane.
  template <class Take>
  void score(std::span<const Step> path, Take take) {
    const Tag tag;
    cells_.resize(path.size());
    for (Cell& cell : cells_) {
      store(hn::Set(tag, Scale<Real>::kStart), cell.through);
      store(hn::Zero(tag), cell.insertion);
    }
    Vector corner = hn::Set(tag, Scale<Real>::kStart);
    for (std::size_t row = 0; row < rows_.size(); row += kRows) {
      sweep(&rows_[row], corner, path, cells_.data());
      corner = get(rows_[row + kRows - 1].edge);
    }
    std::array<Vector, kSlots + 1> saved;
    Vector sum = saved[Step::kStart] = hn::Zero(tag);
    for (std::size_t column = 0; column < path.size(); ++column) {
      sum = hn::Add(sum, get(cells_[column].through));
      const Step step = path[column];
      if (step.is_plain()) continue;
      if (step.saves() >= 0) saved[step.saves()] = sum;
      if (step.ends_haplotype()) {
        Lanes sums;
        store(sum, sums);
        take(sums);
      }
      if (step.resumes() >= 0) sum = saved[step.resumes()];
    }
  }

 private:
  /// Rows in a sweep. More hide the latency of the deletion state and save stores, but need registers.
  static constexpr int kRows = HWY_TARGET <= HWY_AVX3 ? 4 : 2;

  struct ReadBases {
    Errors<Lanes> errors;
    Lanes base;
  };

  struct Rows {
    std::array<Lanes, kN + 1> emissions;  ///< for each haplotype base
    Lanes from_insertion;
    Lanes from_deletion;
    Lanes insertion_extend;
    Lanes deletion_extend;
    Lanes edge;  ///< `through` left of the first column
  };

  struct Cell {
    Lanes through;
    Lanes insertion;
  };

  static HWY_INLINE Vector get(const Lanes& lanes) { return hn::Load(Tag(), lanes.data()); }
  static HWY_INLINE void store(Vector vector, Lanes& lanes) { hn::Store(vector, Tag(), lanes.data()); }

  /// Computes one row's constants from `given[0]` and `given[1]`.
  static HWY_INLINE void make_rows(const ReadBases* HWY_RESTRICT input, const Lanes& first_rows, Real index,
                                   bool is_last, Rows& HWY_RESTRICT out) {
    Row<Lanes> made;
#pragma GCC unroll 1
    for (int lane = 0; lane < kWidth; ++lane) {
      const auto errors = [&](const Errors<Lanes>& all) HWY_ATTR {
        return Errors<Real>{all.base[lane], all.insertion[lane], all.deletion[lane], all.extension[lane]};
      };
      const Row<Real> row =
          make_row(errors(input[0].errors), errors(input[1].errors), first_rows[lane] == index, is_last);
      made.match[lane] = row.match;
      made.mismatch[lane] = row.mismatch;
      made.from_insertion[lane] = row.from_insertion;
      made.from_deletion[lane] = row.from_deletion;
      made.insertion_extend[lane] = row.insertion_extend;
      made.deletion_extend[lane] = row.deletion_extend;
    }
    const Tag tag;
    const auto is_padding = hn::Gt(get(first_rows), hn::Set(tag, index));
    const Vector match = hn::IfThenElse(is_padding, hn::Set(tag, 1), get(made.match));
    const Vector base = get(input->base);
    const Vector other = hn::IfThenElse(hn::Or(is_padding, hn::Eq(base, hn::Set(tag, kN))), match, get(made.mismatch));
    for (int code = 0; code < kN; ++code)
      store(hn::IfThenElse(hn::Eq(base, hn::Set(tag, code)), match, other), out.emissions[code]);
    store(match, out.emissions[kN]);
    store(hn::IfThenZeroElse(is_padding, get(made.from_insertion)), out.from_insertion);
    store(hn::IfThenZeroElse(is_padding, get(made.from_deletion)), out.from_deletion);
    store(hn::IfThenZeroElse(is_padding, get(made.insertion_extend)), out.insertion_extend);
    store(hn::IfThenZeroElse(is_padding, get(made.deletion_extend)), out.deletion_extend);
    store(hn::IfThenElseZero(is_padding, hn::Set(tag, Scale<Real>::kStart)), out.edge);
  }

  /// One rounding on every target: without the instruction, Highway's MulAdd would round twice.
  static HWY_INLINE Vector fused(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA
    return hn::MulAdd(a, b, c);
#else
    std::array<Lanes, 3> lanes{};
    store(a, lanes[0]);
    store(b, lanes[1]);
    store(c, lanes[2]);
    for (int i = 0; i < kWidth; ++i) lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
    return get(lanes[0]);
#endif
  }

  /// What some rows carry from one column to the next.
  struct Column {
    std::array<Vector, kRows> diagonals;
    std::array<Vector, kRows> deletions;
  };

  /// A copy of a row's constants. The compiler keeps it in registers, since no store to a cell can change it.
  struct Transitions {
    Vector from_insertion;
    Vector from_deletion;
    Vector insertion_extend;
    Vector deletion_extend;
  };

  /// Advances the cells by kRows rows, starting from the row above `rows`.
  static HWY_INLINE void sweep(const Rows* HWY_RESTRICT rows, Vector corner, std::span<const Step> path,
                               Cell* HWY_RESTRICT cell) {
    const Vector floor = hn::Set(Tag(), Scale<Real>::kFloor);
    std::array<Column, kSlots + 1> saved;
    Column now;
    std::array<Transitions, kRows> transitions;
    for (int r = 0; r < kRows; ++r) {
      saved[Step::kStart].diagonals[r] = now.diagonals[r] = r == 0 ? corner : get(rows[r - 1].edge);
      saved[Step::kStart].deletions[r] = now.deletions[r] = hn::Zero(Tag());
      transitions[r] = {get(rows[r].from_insertion), get(rows[r].from_deletion), get(rows[r].insertion_extend),
                        get(rows[r].deletion_extend)};
    }
    for (const Step* next = path.data(); next != path.data() + path.size();) {
      Step step{};
      // The path's last step is never plain.
      do {
        step = *next++;
        Vector through = get(cell->through);
        Vector insertion = get(cell->insertion);
        for (int r = 0; r < kRows; ++r) {
          const Transitions& row = transitions[r];
          const Vector match = fused(get(rows[r].emissions[step.base()]), now.diagonals[r], floor);
          now.diagonals[r] = through;
          through = fused(now.deletions[r], row.from_deletion, fused(insertion, row.from_insertion, match));
          insertion = fused(insertion, row.insertion_extend, match);
          now.deletions[r] = fused(now.deletions[r], row.deletion_extend, match);
        }
        store(through, cell->through);
        store(insertion, cell->insertion);
        ++cell;
      } while (step.is_plain());
      for (int r = 0; r < kRows && step.saves() >= 0; ++r) {
        saved[step.saves()].diagonals[r] = now.diagonals[r];
        saved[step.saves()].deletions[r] = now.deletions[r];
      }
      for (int r = 0; r < kRows && step.resumes() >= 0; ++r) {
        now.diagonals[r] = saved[step.resumes()].diagonals[r];
        now.deletions[r] = saved[step.resumes()].deletions[r];
      }
    }
  }

  std::vector<ReadBases> bases_;
  std::vector<Rows> rows_;
  std::vector<Cell> cells_;
};

void score_pairs_target(const PairBatchView& pairs, std::span<float> sums) {
  constexpr std::size_t kWidth = ReadVector<float>::kWidth;
  ReadVector<float> vector;
  HostPath path;
  std::vector<u64> by_length;
  std::vector<u32> reads;
  for (const PairGroup& group : pairs.groups) {
    if (group.haplotypes.count == 0) continue;
    const std::span<const Step> steps = path.make(group.haplotypes.of(pairs.haplotypes), pairs.haplotype_bases);
    by_length.clear();
    for (u32 read = group.reads.first; read < group.reads.end(); ++read)
      by_length.push_back((u64{pairs.reads[read].bases.count} << 32) | read);
    std::ranges::sort(by_length, std::greater());
    for (std::size_t first = 0; first < by_length.size(); first += kWidth) {
      reads.assign(&by_length[first], by_length.data() + std::min(first + kWidth, by_length.size()));
      vector.load(pairs, reads);
      int rank = 0;
      vector.score(steps, [&](const auto& lanes) {
        const u32 first_pair = group.first_pair + path.order()[rank++];
        for (std::size_t lane = 0; lane < reads.size(); ++lane)
          sums[first_pair + ((reads[lane] - group.reads.first) * group.haplotypes.count)] = lanes[lane];
      });
    }
  }
}

void score_fp64_target(const PairBatchView& pairs, std::span<const u32> reads, Bases haplotype,
                       std::span<double> sums) {
  constexpr std::size_t kWidth = ReadVector<double>::kWidth;
  ReadVector<double> vector;
  HostPath path;
  const std::span<const Step> steps = path.make(std::array{whole(haplotype)}, haplotype);
  for (std::size_t first = 0; first < reads.size(); first += kWidth) {
    const std::size_t count = std::min(kWidth, reads.size() - first);
    vector.load(pairs, reads.subspan(first, count));
    vector.score(steps, [&](const auto& lanes) { std::copy_n(lanes.begin(), count, &sums[first]); });
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace plait::pairhmm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::pairhmm {

HWY_EXPORT(score_pairs_target);
HWY_EXPORT(score_fp64_target);
HWY_EXPORT(target_name);

void score_pairs(const PairBatchView& pairs, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(score_pairs_target)(pairs, sums);
}

void score_fp64(const PairBatchView& pairs, std::span<const u32> reads, Bases haplotype, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(score_fp64_target)(pairs, reads, haplotype, sums);
}

std::string simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace plait::pairhmm
#endif
