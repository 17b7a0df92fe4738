#include "callers/pair_hmm_simd.hpp"

#include <algorithm>
#include <numeric>
#include <vector>

#include "callers/pair_hmm.hpp"

// Highway compiles this file once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "callers/pair_hmm_simd.cpp"
#include <hwy/aligned_allocator.h>
#include <hwy/foreach_target.h>  // NOLINT(misc-header-include-cycle)
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace plait::hmm::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Scores one vector of reads against any number of haplotypes.
template <class Real>
class ReadVector {
 public:
  [[nodiscard]] static int width() { return static_cast<int>(hn::Lanes(Tag())); }

  /// Takes up to `width()` reads.
  void load(const PairBatchView& pairs, std::span<const u32> reads) {
    u32 longest = 0;
    for (const u32 read : reads) longest = std::max(longest, pairs.reads[read].bases.count);
    rows_ = static_cast<int>(longest + (longest % 2));
    Real* constants = constants_.reserve(std::size_t{kFields} * rows_ * width());
    const Real* errors = phred_table<Real>().data();
    for (int lane = 0; lane < width(); ++lane) {
      const Extent read = lane < size_of(reads) ? pairs.reads[reads[lane]].bases : Extent{};
      const int padding = rows_ - static_cast<int>(read.count);
      Real* out = constants + lane;
      for (int row = 0; row < padding; ++row) out = store(Row<Real>{}, Scale<Real>::kStart, out);
      for (u32 row = 0; row < read.count; ++row) out = store(make_row(pairs.columns, read, row, errors), 0, out);
    }
  }

  /// A sum for each lane, valid until the next call.
  const Real* score(Bases haplotype) {
    const Tag tag;
    const std::size_t lanes = width();
    const std::size_t size = 2 * lanes * haplotype.size();
    Real* cells = cells_.reserve(size + lanes);
    for (std::size_t at = 0; at < size; at += 2 * lanes) {
      hn::Store(hn::Set(tag, Scale<Real>::kStart), tag, cells + at);
      hn::Store(hn::Zero(tag), tag, cells + at + lanes);
    }
    Vector corner = hn::Set(tag, Scale<Real>::kStart);
    for (int row = 0; row < rows_; row += 2) {
      corner = sweep_two_rows(constants_.data.get() + (lanes * kFields * row), corner, haplotype, cells);
    }
    Vector sum = hn::Zero(tag);
    for (std::size_t at = 0; at < size; at += 2 * lanes) sum = hn::Add(sum, hn::Load(tag, cells + at));
    hn::Store(sum, tag, cells + size);
    return cells + size;
  }

 private:
  using Tag = hn::ScalableTag<Real>;
  using Vector = hn::Vec<Tag>;

  /// The vectors of a row: an emission for each haplotype base, the transitions, and `through` left of column 0.
  enum Field : u8 { kFromInsertion = kN + 1, kFromDeletion, kInsertionExtend, kDeletionExtend, kEdge, kFields };

  struct Memory {
    hwy::AlignedFreeUniquePtr<Real[]> data;  // NOLINT(modernize-avoid-c-arrays)
    std::size_t capacity = 0;

    Real* reserve(std::size_t size) {
      if (size > capacity) {
        capacity = 2 * size;
        data = hwy::AllocateAligned<Real>(capacity);
        if (!data) throw std::bad_alloc();
      }
      return data.get();
    }
  };

  static HWY_INLINE Real* store(const Row<Real>& row, Real edge, Real* out) {
    const std::size_t lanes = width();
    const Real other = row.base == kN ? row.match : row.mismatch;
    for (u8 base = 0; base < kN; ++base) out[base * lanes] = other;
    out[row.base * lanes] = row.match;
    out[kN * lanes] = row.match;
    out[kFromInsertion * lanes] = row.from_insertion;
    out[kFromDeletion * lanes] = row.from_deletion;
    out[kInsertionExtend * lanes] = row.insertion_extend;
    out[kDeletionExtend * lanes] = row.deletion_extend;
    out[kEdge * lanes] = edge;
    return out + (kFields * lanes);
  }

  /// One rounding on every target: without the instruction, Highway's MulAdd would round twice.
  static HWY_INLINE Vector fused(Vector a, Vector b, Vector c) {
#if HWY_NATIVE_FMA
    return hn::MulAdd(a, b, c);
#else
    std::array<std::array<Real, hn::MaxLanes(Tag())>, 3> lanes{};
    hn::StoreU(a, Tag(), lanes[0].data());
    hn::StoreU(b, Tag(), lanes[1].data());
    hn::StoreU(c, Tag(), lanes[2].data());
    for (int i = 0; i < width(); ++i) lanes[0][i] = std::fma(lanes[0][i], lanes[1][i], lanes[2][i]);
    return hn::LoadU(Tag(), lanes[0].data());
#endif
  }

  /// `cells` holds `through` and the insertion state of each column. Two rows at a time hide the latency of the
  /// deletion state and halve the stores. Returns the corner for the next rows.
  static HWY_INLINE Vector sweep_two_rows(const Real* HWY_RESTRICT upper, Vector corner, Bases haplotype,
                                          Real* HWY_RESTRICT cells) {
    const Tag tag;
    const std::size_t lanes = width();
    const Real* HWY_RESTRICT lower = upper + (kFields * lanes);
    const Vector floor = hn::Set(tag, Scale<Real>::kFloor);
    const auto field = [&](const Real* row, u8 index) HWY_ATTR { return hn::Load(tag, row + (index * lanes)); };
    const auto cell = [&](const Real* row, u8 base, Vector diagonal, Vector& insertion, Vector& deletion) HWY_ATTR {
      const Vector match = fused(field(row, base), diagonal, floor);
      const Vector through =
          fused(deletion, field(row, kFromDeletion), fused(insertion, field(row, kFromInsertion), match));
      insertion = fused(insertion, field(row, kInsertionExtend), match);
      deletion = fused(deletion, field(row, kDeletionExtend), match);
      return through;
    };
    Vector upper_diagonal = corner;
    Vector lower_diagonal = field(upper, kEdge);
    Vector upper_deletion = hn::Zero(tag);
    Vector lower_deletion = hn::Zero(tag);
    for (const u8 base : haplotype) {
      Vector insertion = hn::Load(tag, cells + lanes);
      const Vector between = cell(upper, base, upper_diagonal, insertion, upper_deletion);
      upper_diagonal = hn::Load(tag, cells);
      hn::Store(cell(lower, base, lower_diagonal, insertion, lower_deletion), tag, cells);
      hn::Store(insertion, tag, cells + lanes);
      lower_diagonal = between;
      cells += 2 * lanes;
    }
    return field(lower, kEdge);
  }

  Memory constants_;
  Memory cells_;
  int rows_ = 0;
};

void score_pairs_target(const PairBatchView& pairs, std::span<float> sums) {
  ReadVector<float> vector;
  const std::size_t width = ReadVector<float>::width();
  std::vector<u32> order;
  for (const PairGroup& group : pairs.groups) {
    if (group.haplotypes.count == 0) continue;
    order.resize(group.reads.count);
    std::iota(order.begin(), order.end(), group.reads.first);
    std::ranges::sort(order, std::greater(), [&](u32 read) { return pairs.reads[read].bases.count; });
    for (std::size_t first = 0; first < order.size(); first += width) {
      const auto reads = std::span(order).subspan(first, std::min(width, order.size() - first));
      vector.load(pairs, reads);
      for (u32 h = 0; h < group.haplotypes.count; ++h) {
        const float* lane = vector.score(pairs.haplotypes[group.haplotypes.first + h].of(pairs.haplotype_bases));
        for (const u32 read : reads) {
          sums[group.first_pair + ((read - group.reads.first) * group.haplotypes.count) + h] = *lane++;
        }
      }
    }
  }
}

void score_wide_target(const PairBatchView& pairs, std::span<const u32> reads, Bases haplotype,
                       std::span<double> sums) {
  ReadVector<double> vector;
  const std::size_t width = ReadVector<double>::width();
  for (std::size_t first = 0; first < reads.size(); first += width) {
    const std::size_t count = std::min(width, reads.size() - first);
    vector.load(pairs, reads.subspan(first, count));
    std::copy_n(vector.score(haplotype), count, &sums[first]);
  }
}

const char* target_name() { return hwy::TargetName(HWY_TARGET); }

}  // namespace
}  // namespace plait::hmm::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace plait::hmm {

HWY_EXPORT(score_pairs_target);
HWY_EXPORT(score_wide_target);
HWY_EXPORT(target_name);

void score_pairs(const PairBatchView& pairs, std::span<float> sums) {
  HWY_DYNAMIC_DISPATCH(score_pairs_target)(pairs, sums);
}

void score_wide(const PairBatchView& pairs, std::span<const u32> reads, Bases haplotype, std::span<double> sums) {
  HWY_DYNAMIC_DISPATCH(score_wide_target)(pairs, reads, haplotype, sums);
}

std::string simd_target() { return HWY_DYNAMIC_DISPATCH(target_name)(); }

}  // namespace plait::hmm
#endif
