#pragma once

#include <span>

#include "callers/fragments/columns.hpp"
#include "plait/detail/base/phred.hpp"
#include "plait/detail/base/wide.hpp"
#include "plait/detail/types/window.hpp"

namespace plait::fragments {

inline constexpr double kMinLikelihood = 1e-15;
/// A fragment supports an allele that explains it this many times better than the next: 10^0.2, as for GATK's AD.
inline constexpr double kDecisiveRatio = 1.585;

struct MismappingTables {
  /// MAPQ is capped at this, so that any fragment may be mismapped.
  static constexpr int kMaxMappingQuality = 45;
  /// A mismapped fragment resembles the reference, or it would not have mapped here. Its first difference from a
  /// haplotype is free, and each further one has this probability.
  static constexpr double kFurtherDifference = 0.05;

  std::array<double, kMaxMappingQuality + 1> by_mapq{};
  std::array<double, kMaxEvents + 1> by_differences{1, 1};

  PLAIT_HD constexpr MismappingTables() {
    for (int mapq = 0; mapq <= kMaxMappingQuality; ++mapq) by_mapq[mapq] = probability_of(mapq);
    for (int count = 2; count <= kMaxEvents; ++count)
      by_differences[count] = by_differences[count - 1] * kFurtherDifference;
  }
};

/// A read and its mate count as one observation (docs/model.md, "Fragment likelihood").
struct Fragment {
  u64 covered;           ///< a mask of the events that one of its reads covers
  u64 covered_by_first;  ///< the same for its first read
  double best;           ///< its highest likelihood, from 1 to 2
  u32 rivals;            ///< a mask of the `fittest` haplotype and those that it does not beat by kDecisiveRatio
  Range reads;           ///< one read, or two mates
  u8 fittest;            ///< the first haplotype with the highest likelihood
  u8 mapq;               ///< the lower of the mates'
  /// For each read: false if it fits every haplotype so badly that GATK would drop it.
  std::array<bool, 2> fits;
};

/// What the first of a fragment's reads over some events shows at the first of them.
struct ReadOverEvents {
  ReadSummary read;
  ReadAtEvent at_event;  ///< not `covered`, if neither read is over one; `read` is then the last
  bool fits;
};

/// A view of a window's fragments.
class Fragments {
 public:
  Fragments() = default;

  /// `window` must outlive it.
  template <LaneGroup Lanes>
  PLAIT_HD Fragments(Lanes lanes, Workspace& memory, const ScoredWindow& window, bool use_mapq) : window_(&window) {
    const std::span<const ReadSummary> reads = window.reads;
    const auto leads = [&](int read) { return read == 0 || reads[read].fragment != reads[read - 1].fragment; };
    fragments_ = memory.take<Fragment>(count_where(lanes, size_of(reads), leads)).data();
    count_ = each_where(lanes, size_of(reads), leads, [&](int fragment, int read) {
      fragments_[fragment].reads = {read, read + (read + 1 == size_of(reads) || leads(read + 1) ? 1 : 2)};
    });
    likelihoods_ = Columns(memory, haplotypes(), count_);
    lanes.each(likelihoods_.rows(), [&](int row) {
      if (row < count_) {
        multiply_mates(row);
        allow_for_mismapping(row, use_mapq);
      } else {
        for (int h = 0; h < haplotypes(); ++h) likelihoods_[h][row] = 1;
      }
    });
    find_duplications(lanes, memory);
  }

  /// For a diploid. It does nothing unless the window's reads are tagged.
  template <LaneGroup Lanes>
  PLAIT_HD void use_tags(Lanes lanes, Workspace& memory) {
    const std::span<const i8> tags = window_->tags;
    if (tags.empty()) return;
    tagged_ = count_where(lanes, count_, [&](int fragment) { return tags[fragments_[fragment].reads.begin] != 0; });
    if (tagged_ == 0) return;
    chromosomes_ = Columns(memory, 2, count_);
    lanes.each(chromosomes_.rows(), [&](int row) {
      chromosomes_[0][row] = row < count_ ? 2 / (1 + probability_of(tags[fragments_[row].reads.begin])) : 1;
      chromosomes_[1][row] = 2 - chromosomes_[0][row];
    });
  }

  /// For each chromosome, a column of twice the probability that a fragment is from it. There are none without tags.
  [[nodiscard]] PLAIT_HD const Columns& chromosomes() const { return chromosomes_; }
  [[nodiscard]] PLAIT_HD int tagged() const { return tagged_; }
  [[nodiscard]] PLAIT_HD u32 name(int fragment) const { return window_->reads[fragments_[fragment].reads.begin].name; }

  [[nodiscard]] PLAIT_HD int count() const { return count_; }
  [[nodiscard]] PLAIT_HD int haplotypes() const { return size_of(window_->haplotypes); }
  PLAIT_HD const Fragment& operator[](int fragment) const { return fragments_[fragment]; }

  /// The number of fragments with a read over one of a mask of events.
  template <LaneGroup Lanes>
  [[nodiscard]] PLAIT_HD int count_covering(Lanes lanes, u64 events) const {
    return count_where(lanes, count_, [&](int fragment) { return (fragments_[fragment].covered & events) != 0; });
  }

  [[nodiscard]] PLAIT_HD ReadOverEvents read_over(int fragment, u64 events) const {
    const Fragment& own = fragments_[fragment];
    const bool is_first = (own.covered_by_first & events) != 0;
    const int read = is_first ? own.reads.begin : own.reads.end - 1;
    const u64 covered = (is_first ? own.covered_by_first : own.covered) & events;
    return {window_->reads[read], covered == 0 ? ReadAtEvent() : at_events_of(read)[lowest_bit(covered)],
            own.fits[is_first ? 0 : 1]};
  }

  /// A column for each haplotype, with each fragment's likelihood up to a factor. All reach kMinLikelihood. The padding
  /// is 1.
  [[nodiscard]] PLAIT_HD const Columns& likelihoods() const { return likelihoods_; }
  [[nodiscard]] PLAIT_HD double likelihood(int fragment, int haplotype) const {
    return likelihoods_[haplotype][fragment];
  }
  /// The fragment's highest likelihood on a mask of haplotypes, or 0 if the mask is empty.
  [[nodiscard]] PLAIT_HD double best_on(int fragment, u64 haplotypes) const {
    double best = 0;
    for (; haplotypes != 0; haplotypes &= haplotypes - 1)
      best = max_of(best, likelihood(fragment, lowest_bit(haplotypes)));
    return best;
  }

  /// A read inside a tandem duplication fits both copies, and the pair-HMM adds the two. The haplotype must therefore
  /// pay for the extra reads that it predicts. The number of reads over the junction then distinguishes a heterozygous
  /// from a homozygous duplication, even if no read spans it.
  [[nodiscard]] PLAIT_HD bool have_duplications() const { return duplicated_ != nullptr; }
  /// The mean number of duplicated bases on `haplotypes`.
  [[nodiscard]] PLAIT_HD double mean_duplicated(std::span<const int> haplotypes) const {
    if (duplicated_ == nullptr) return 0;
    double sum = 0;
    for (const int haplotype : haplotypes) sum += duplicated_[haplotype];
    return sum / size_of(haplotypes);
  }
  /// That penalty on the likelihood, for a mean of `duplicated` bases.
  [[nodiscard]] PLAIT_OUTLINED Wide exposure(double duplicated) const {
    return Wide::exp(-size_of(window_->reads) * portable_log(1 + (duplicated / starts_)));
  }

 private:
  [[nodiscard]] PLAIT_HD const ReadAtEvent* at_events_of(int read) const {
    return window_->at_events.data() + (read * window_->events.size());
  }

  [[nodiscard]] PLAIT_HD u64 covered_by(int read) const {
    const ReadAtEvent* at_events = at_events_of(read);
    u64 covered = 0;
    for (int event = size_of(window_->events) - 1; event >= 0; --event)
      covered = (2 * covered) + u64{at_events[event].covered};
    return covered;
  }

  PLAIT_HD void multiply_mates(int fragment) const {
    // GATK requires 1e-8, after dividing the likelihood by the haplotype's length of about 300.
    constexpr double kLeastFitting = 3e-6;
    Fragment& own = fragments_[fragment];
    const int first = own.reads.begin;
    const int last = own.reads.end - 1;
    own.covered_by_first = covered_by(first);
    own.covered = own.covered_by_first | (last > first ? covered_by(last) : 0);
    own.mapq = min_of(window_->reads[first].mapq, window_->reads[last].mapq);
    const double* of_first = window_->likelihoods.data() + (first * window_->haplotypes.size());
    const double* of_last = window_->likelihoods.data() + (last * window_->haplotypes.size());
    double best_of_first = 0;
    double best_of_last = 0;
    double best = 0;
    int fittest = 0;
    for (int h = 0; h < haplotypes(); ++h) {
      best_of_first = max_of(best_of_first, of_first[h]);
      best_of_last = max_of(best_of_last, of_last[h]);
      const double product = likelihoods_[h][fragment] = of_first[h] * (last > first ? of_last[h] : 1);
      fittest = product > best ? h : fittest;
      best = max_of(best, product);
    }
    own.fittest = static_cast<u8>(fittest);
    own.fits = {best_of_first >= kLeastFitting, best_of_last >= kLeastFitting};
  }

  PLAIT_HD void allow_for_mismapping(int fragment, bool use_mapq) const {
    // Without the initialiser, nvcc fills the GPU's copy with zeros.
    static constexpr auto kTables = MismappingTables();
    constexpr int kMaxMapq = MismappingTables::kMaxMappingQuality;
    Fragment& own = fragments_[fragment];
    const double mismapped = kTables.by_mapq[use_mapq ? min_of<int>(own.mapq, kMaxMapq) : kMaxMapq];
    const u64 variants = window_->haplotypes[own.fittest] & own.covered;
    const double highest = likelihood(fragment, own.fittest);
    const double best = own.best = 1 + mismapped;
    u32 rivals = 0;
    for (int h = 0; h < haplotypes(); ++h) {
      const double floor = mismapped * kTables.by_differences[count_bits(variants & ~window_->haplotypes[h])];
      double& value = likelihoods_[h][fragment];
      value = (value / highest) + max_of(floor, kMinLikelihood);
      rivals |= u32{kDecisiveRatio * value >= best} << h;
    }
    own.rivals = rivals;
  }

  template <LaneGroup Lanes>
  PLAIT_HD void find_duplications(Lanes lanes, Workspace& memory) {
    /// In bases. Most reads span a shorter tandem duplication.
    constexpr int kShortest = 30;
    const ScoredWindow& window = *window_;
    const u64 duplications = mask_where(lanes, size_of(window.events), [&](int index) {
      const Event& event = window.events[index];
      return event.alt_length >= kShortest && rightmost_end(event, window.ref) - event.pos >= event.alt_length;
    });
    if (duplications == 0) return;
    const auto duplicated_on = [&](int h) {
      int bases = 0;
      for (u64 left = window.haplotypes[h] & duplications; left != 0; left &= left - 1)
        bases += window.events[lowest_bit(left)].alt_length;
      return bases;
    };
    duplicated_ = memory.fill(lanes, haplotypes(), duplicated_on).data();
    const int reads = size_of(window.reads);
    const double bases = lanes.total(reads, [&](int read) { return std::array<u32, 1>{window.reads[read].length}; })[0];
    starts_ = max_of(1.0, window.core_length + (bases / max_of(1, reads)));
  }

  const ScoredWindow* window_ = nullptr;
  Fragment* fragments_ = nullptr;
  int count_ = 0;
  int tagged_ = 0;
  Columns likelihoods_;
  Columns chromosomes_;
  const int* duplicated_ = nullptr;  ///< by haplotype
  double starts_ = 1;                ///< the number of reference positions where a read in the window could start
};

}  // namespace plait::fragments
