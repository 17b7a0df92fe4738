#include "callers/long_reads/quality_census.hpp"

#include <numeric>

#include "callers/reads/differences.hpp"

namespace plait::long_reads {
namespace {

using model::ByQuality;

template <class Visit>
void each_class(Visit visit) {
  for (int period = 1; period <= kMaxRepeatPeriod; ++period) {
    for (int units = 0; units <= model::kMaxRepeatUnits; ++units) visit(period, units);
  }
}

struct RepeatClass {
  u8 period = 1;
  u8 units = 0;
};

/// Where repeats overlap, a base has the one with the most units.
std::vector<RepeatClass> classes_along(RefView ref, Range cell) {
  std::vector<RepeatClass> classes(cell.length());
  each_repeat_over(ref.bases, cell.shifted(-ref.origin), [&](Range repeat, int period) {
    const RepeatClass own{static_cast<u8>(period),
                          static_cast<u8>(std::min(repeat.length() / period, model::kMaxRepeatUnits))};
    const Range part = repeat.shifted(ref.origin).within(cell).shifted(-cell.begin);
    for (int at = part.begin; at < part.end; ++at) classes[at] = own.units > classes[at].units ? own : classes[at];
  });
  return classes;
}

struct Difference {
  int at;  ///< in the cell; a gap is left-aligned
  u16 library;
  u16 sample;
  u8 quality;
  int inserted;
  int deleted;
};

/// The lowest quality in the run of equal bases that a gap lies in, and for a deletion beside it.
u8 quality_at(const Read& read, const reads::CigarSegment& gap, RefView ref) {
  const bool is_deletion = gap.kind == reads::CigarKind::kDeletion;
  const u8 base = is_deletion ? ref[gap.pos] : read.bases[gap.offset];
  Range run = gap.offsets();
  while (gap.length == 1 && run.begin > 0 && read.bases[run.begin - 1] == base) --run.begin;
  while (gap.length == 1 && run.end < size_of(read.bases) && read.bases[run.end] == base) ++run.end;
  run = run.padded(is_deletion ? 1 : 0).within(read.kept);
  return std::ranges::min(read.quals.subspan(run.begin, run.length()));
}

class CellCounter {
 public:
  CellCounter(RefView ref, Range cell) : ref_(ref), cell_(cell), classes_(classes_along(ref, cell)) {}

  void add(const Read& read) {
    QualityCounts& counts = census_[read.library];
    std::vector<int>& depths = depths_.try_emplace(read.sample, cell_.length() + 1).first->second;
    const Range reach = read.reach.within(cell_).shifted(-cell_.begin);
    if (reach.empty()) return;
    ++depths[reach.begin];
    --depths[reach.end];
    reads::each_cigar_segment(read, [&](const reads::CigarSegment& segment) {
      if (segment.is_placed()) {
        add_bases(read, segment, counts);
      } else if (Event gap; reads::event_of_gap(read, segment, ref_, gap) && cell_.contains(gap.pos)) {
        const Repeat repeat = repeat_of(gap.shifted(-ref_.origin), ref_.bases);
        if (classes_[gap.pos - cell_.begin].units == 0 && repeat.length < repeat.period + 3)
          differences_.push_back({gap.pos - cell_.begin, read.library, read.sample, quality_at(read, segment, ref_),
                                  gap.alt_length, gap.ref_length});
      }
    });
  }

  QualityCensus finish() {
    /// Two reads are a variant if they are more than this share of the depth.
    constexpr int kDepthPerVariantRead = 7;
    for (auto& [sample, depths] : depths_) std::partial_sum(depths.begin(), depths.end(), depths.begin());
    const auto place = [](const Difference& one) { return std::pair(one.sample, one.at); };
    std::ranges::sort(differences_, {}, place);
    for (auto first = differences_.begin(), last = first; first != differences_.end(); first = last) {
      while (last != differences_.end() && place(*last) == place(*first)) ++last;
      if (last - first > 1 && (last - first) * kDepthPerVariantRead > depths_[first->sample][first->at]) continue;
      for (const Difference& one : std::span(first, last)) {
        QualityCounts& counts = census_[one.library];
        ByQualityCounts* kind = one.inserted > 0 ? &counts.insertions : &counts.substitutions;
        ++(one.deleted > 0 ? counts.deletions : *kind)[ByQuality::class_of(one.quality)];
        // A long gap in one read is rather a variant at low depth.
        constexpr int kLongestCounted = 8;
        counts.gap_bases += std::min(one.inserted + one.deleted, kLongestCounted);
      }
    }
    return std::move(census_);
  }

 private:
  void add_bases(const Read& read, const reads::CigarSegment& segment, QualityCounts& counts) {
    /// Only one base in this many is counted, from a start that differs between reads.
    constexpr int kStride = 7;
    const Range part = segment.positions().within(cell_);
    const int to_offset = segment.offset - segment.pos;
    const int last = size_of(read.quals) - 1;
    const auto skipped = static_cast<int>((read.name_hash - part.begin) % kStride);
    for (int pos = part.begin + skipped; pos < part.end; pos += kStride) {
      const RepeatClass own = classes_[pos - cell_.begin];
      const u8 quality = read.quals[pos + to_offset];
      const u8 lower = std::min(quality, read.quals[std::min(pos + to_offset + 1, last)]);
      counts.bases.rows[own.period - 1][own.units][ByQuality::class_of(quality)] += kStride;
      counts.places.rows[own.period - 1][own.units][ByQuality::class_of(lower)] += kStride;
    }
    if (part.empty()) return;
    const Bases expected = ref_.of(part);
    const Bases bases = read.bases.subspan(part.begin + to_offset, part.length());
    for (int at = 0; at < part.length(); ++at) {
      constexpr int kWord = sizeof(u64);
      while (at + kWord < part.length() && load_word(&bases[at]) == load_word(&expected[at])) at += kWord;
      const int in_cell = part.begin + at - cell_.begin;
      if (bases[at] != expected[at] && classes_[in_cell].units == 0 && bases[at] != kN && expected[at] != kN)
        differences_.push_back({in_cell, read.library, read.sample, read.quals[part.begin + at + to_offset], 0, 0});
    }
  }

  RefView ref_;
  Range cell_;
  std::vector<RepeatClass> classes_;
  std::map<int, std::vector<int>> depths_;  ///< by sample, as differences until the end
  std::vector<Difference> differences_;
  QualityCensus census_;
};

/// The weight, in errors, of a default.
constexpr double kPseudoErrors = 3;

u8 phred_within_limits(double probability) {
  return std::clamp(phred_of(probability), model::kLongReadPhreds.begin, model::kLongReadPhreds.end - 1);
}

double expected_errors(const ByQualityCounts& trials, const ByQuality& table) {
  double sum = 0;
  for (int index = 0; index < ByQuality::kClasses; ++index)
    sum += static_cast<double>(trials[index]) * probability_of(table.phreds[index]);
  return sum;
}

double total_of(const ByQualityCounts& counts) {
  return static_cast<double>(std::reduce(counts.begin(), counts.end()));
}

/// Each class is shrunk towards the default, scaled to the errors of all classes.
void fit_table(const ByQualityCounts& errors, const ByQualityCounts& trials, ByQuality& table) {
  const double scale = (total_of(errors) + kPseudoErrors) / (expected_errors(trials, table) + kPseudoErrors);
  for (int index = 0; index < ByQuality::kClasses; ++index) {
    const double usual = scale * probability_of(table.phreds[index]);
    table.phreds[index] = phred_within_limits((static_cast<double>(errors[index]) + kPseudoErrors) /
                                              (static_cast<double>(trials[index]) + (kPseudoErrors / usual)));
  }
}

/// A class with few bases takes the mean of the next shorter.
void predict(const model::ByRepeat<ByQualityCounts>& trials, const ByQuality& table, model::ByRepeat<u8>& predicted) {
  constexpr double kPseudoBases = 500;
  double outside = probability_of(predicted.at(1, 0));
  double shorter = outside;
  each_class([&](int period, int units) {
    const ByQualityCounts& own = trials.at(period, units);
    shorter = (expected_errors(own, table) + (kPseudoBases * (units == 0 ? outside : shorter))) /
              (total_of(own) + kPseudoBases);
    if (period == 1 && units == 0) outside = shorter;
    predicted.at(period, units) = phred_within_limits(shorter);
  });
}

}  // namespace

QualityCounts& QualityCounts::operator+=(const QualityCounts& other) {
  const auto add = [](ByQualityCounts& to, const ByQualityCounts& from) {
    std::ranges::transform(to, from, to.begin(), std::plus());
  };
  each_class([&](int period, int units) {
    add(bases.at(period, units), other.bases.at(period, units));
    add(places.at(period, units), other.places.at(period, units));
  });
  add(substitutions, other.substitutions);
  add(insertions, other.insertions);
  add(deletions, other.deletions);
  gap_bases += other.gap_bases;
  return *this;
}

QualityCensus count_qualities(const reads::ReadSet& reads, RefView ref, Range cell) {
  if (!reads.view({}, {}).has_long_reads || cell.empty()) return {};
  CellCounter counter(ref, cell);
  for (u32 index = 0; index < reads.size(); ++index) {
    if (const Read read = reads[index]; read.is_long) counter.add(read);
  }
  return counter.finish();
}

void fit_qualities(const QualityCounts& counts, model::LongReadErrors& errors) {
  fit_table(counts.substitutions, counts.bases.at(1, 0), errors.substitution);
  fit_table(counts.insertions, counts.bases.at(1, 0), errors.insertion);
  fit_table(counts.deletions, counts.places.at(1, 0), errors.deletion);
  const auto gap_bases = static_cast<double>(counts.gap_bases);
  const double extensions = gap_bases - total_of(counts.insertions) - total_of(counts.deletions);
  errors.extension = phred_within_limits((extensions + kPseudoErrors) /
                                         (gap_bases + (kPseudoErrors / probability_of(errors.extension))));
  predict(counts.bases, errors.insertion, errors.predicted_insertion);
  predict(counts.places, errors.deletion, errors.predicted_deletion);
}

}  // namespace plait::long_reads
