#include "tests/support/long_read_sequencer.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace plait::test {
namespace {

/// No repeat is read too short, or too long, more often than this.
constexpr double kMostSlips = 0.8;

/// A factor with a mean of about 1, whose logarithm is nearly normal but stays within three deviations.
double lognormal_factor(Random& random, double variance) {
  double normal = -3;
  for (int i = 0; i < 3; ++i) normal += 2 * random.fraction();
  return std::exp((std::sqrt(variance) * normal) - (variance / 2));
}

double sum_of(const std::vector<double>& chances) { return std::accumulate(chances.begin(), chances.end(), 0.0); }

int draw_units(Random& random, const std::vector<double>& chances) {
  double left = random.fraction() * sum_of(chances);
  int units = 1;
  for (; units < size_of(chances) && left >= chances[units - 1]; ++units) left -= chances[units - 1];
  return units;
}

const ReadGrade& draw_grade(Random& random, const std::vector<ReadGrade>& grades) {
  double left = random.fraction();
  for (const ReadGrade& grade : grades) {
    left -= grade.share;
    if (left < 0) return grade;
  }
  return grades.back();
}

char substituted(Random& random, char base, bool transition) {
  // A base's transition is its neighbour in this order, and its transversions are the other pair.
  constexpr std::string_view kOrder = "AGCT";
  const std::size_t index = kOrder.find(base);
  return index == std::string_view::npos ? base : kOrder[index ^ (transition ? 1 : random.between(2, 3))];
}

/// Copies a fragment from left to right, and makes errors on the way.
class ReadWriter {
 public:
  ReadWriter(const Chromosome& chromosome, Range fragment, bool reverse)
      : chromosome_(&chromosome), at_(fragment.begin), end_(fragment.end), reverse_(reverse) {}

  [[nodiscard]] int at() const { return at_; }

  void copy_to(int end) {
    if (end <= at_) return;
    read_.bases.append(chromosome_->bases, at_, end - at_);
    const auto positions = chromosome_->positions.begin();
    read_.positions.insert(read_.positions.end(), positions + at_, positions + end);
    at_ = end;
  }

  void burst(Random& random, const Burst& burst) {
    const int begin = size_of(read_.bases);
    const int count = size_of(burst.edits);
    for (int i = 0; i < count && at_ < end_; ++i) {
      const char edit = burst.edits[reverse_ ? count - 1 - i : i];
      if (edit == 'I') {
        insert(random.base());
      } else if (edit == 'D') {
        ++at_;
      } else {
        copy_to(at_ + 1);
        if (edit != '=') read_.bases.back() = substituted(random, read_.bases.back(), edit == 'T');
      }
    }
    errors_.push_back({{begin, size_of(read_.bases)}, burst.qualities});
  }

  /// Changes the repeat that starts here by `change` bases. The gap is at its left end.
  void slip(const RepeatSite& site, int change, std::string_view qualities) {
    const int begin = size_of(read_.bases);
    for (int i = 0; i < change; ++i) insert(chromosome_->bases[at_ + (i % site.period)]);
    at_ -= std::min(change, 0);
    if (qualities.empty()) return;
    (change == 0 ? repeats_ : errors_).push_back({{begin, begin + site.range.length() + change}, qualities});
  }

  Sequenced finish(Random& random, const std::string& plain_qualities) {
    copy_to(end_);
    for (std::size_t from = random.next() % plain_qualities.size(); read_.qualities.size() < read_.bases.size();
         from = 0) {
      read_.qualities.append(plain_qualities, from, read_.bases.size() - read_.qualities.size());
    }
    for (const Stamp& stamp : repeats_) apply(stamp);
    for (const Stamp& stamp : errors_) apply(stamp);
    return std::move(read_);
  }

 private:
  /// Qualities for a part of the read and its flanks.
  struct Stamp {
    Range part;
    std::string_view qualities;
  };

  void insert(char base) {
    read_.bases += base;
    read_.positions.push_back(kInserted);
  }

  /// Qualities of another length keep their two ends, and are stretched or cut in the middle.
  void apply(const Stamp& stamp) {
    const Range part = stamp.part.padded(kQualityFlank);
    const Range inside = part.within({0, size_of(read_.qualities)});
    const int count = size_of(stamp.qualities);
    for (int offset = inside.begin; offset < inside.end; ++offset) {
      const int i = reverse_ ? part.end - 1 - offset : offset - part.begin;
      const int from = 2 * i < part.length() ? std::min(i, count / 2) : std::max(count - part.length() + i, count / 2);
      read_.qualities[offset] = stamp.qualities[from];
    }
  }

  const Chromosome* chromosome_;
  int at_;
  int end_;
  bool reverse_;
  Sequenced read_;
  std::vector<Stamp> repeats_;
  std::vector<Stamp> errors_;
};

void read_repeat(Random& random, const RepeatSite& site, const std::array<float, 2>& chances, const Slips& slips,
                 const ReadGrade& grade, ReadWriter& writer) {
  const int kind = site.kind();
  const double shorter = std::min(kMostSlips, chances[kShorter] * grade.slip_factors[kind]);
  const double longer = std::min(kMostSlips, chances[kLonger] * grade.slip_factors[kind]);
  const double draw = random.fraction() * std::max(1.0, shorter + longer);
  Reading reading = kRight;
  int units = 0;
  if (draw < shorter) {
    reading = kShorter;
    units = -std::min(draw_units(random, slips[kShorter]), site.range.length() / site.period);
  } else if (draw < shorter + longer) {
    reading = kLonger;
    units = draw_units(random, slips[kLonger]);
  }
  const std::vector<std::string>& examples = grade.repeat_qualities[kind][reading];
  if (units == 0 && examples.empty()) return;
  writer.copy_to(site.range.begin);
  writer.slip(site, units * site.period, examples.empty() ? std::string_view() : random.one_of(examples));
}

}  // namespace

LongReadSequencer::LongReadSequencer(const Chromosome& chromosome, const LongReadProfile& profile)
    : chromosome_(&chromosome), profile_(&profile) {
  for (const RepeatSite& site : repeat_sites(chromosome.bases)) {
    // Planted indels are left-aligned, so the right end names a repeat on every chromosome.
    const int last = chromosome.positions[site.range.end - 1];
    Random own(last == kInserted ? site.range.end : last);
    Locus locus{site};
    for (const Reading reading : {kShorter, kLonger}) {
      const SlipVariation variation = profile.variation[site.kind()][reading];
      const double chance = sum_of(profile.slips_of(site)[reading]) * lognormal_factor(own, variation.of_locus);
      for (auto& strand : locus.slip_chances)
        strand[reading] = static_cast<float>(chance * lognormal_factor(own, variation.of_strand));
    }
    loci_.push_back(locus);
  }
  const int repeats = size_of(loci_);
  for (int at = 0; at < size_of(chromosome.bases) && !profile.hot_spots.empty(); ++at) {
    Random own(~static_cast<u64>(chromosome.positions[at]));
    if (chromosome.positions[at] != kInserted && own.chance(profile.hot_spot_rate))
      loci_.push_back({{{at, at + 1}}, {}, &own.one_of(profile.hot_spots)});
  }
  std::ranges::inplace_merge(loci_, loci_.begin() + repeats, {},
                             [](const Locus& locus) { return locus.site.range.begin; });
}

Sequenced LongReadSequencer::sequence(Random& random, Range fragment, bool reverse) const {
  const ReadGrade& grade = draw_grade(random, profile_->grades);
  const int strand = reverse ? 1 : 0;
  ReadWriter writer(*chromosome_, fragment, reverse);
  const auto gap = [&] {
    return grade.bursts.empty() || grade.burst_rate == 0 ? HUGE_VAL
                                                         : -std::log1p(-random.fraction()) / grade.burst_rate;
  };
  double next_burst = fragment.begin + gap();
  const auto burst_to = [&](int end) {
    while (next_burst < end) {
      writer.copy_to(static_cast<int>(next_burst));
      writer.burst(random, random.one_of(grade.bursts));
      next_burst += gap();
    }
  };
  const auto begin_of = [](const Locus& locus) { return locus.site.range.begin; };
  for (auto locus = std::ranges::lower_bound(loci_, fragment.begin, {}, begin_of);
       locus != loci_.end() && locus->site.range.end <= fragment.end; ++locus) {
    const RepeatSite& site = locus->site;
    burst_to(site.range.begin);
    if (site.range.begin < writer.at()) continue;
    if (locus->hot_spot == nullptr) {
      read_repeat(random, site, locus->slip_chances[strand], profile_->slips_of(site), grade, writer);
    } else if (random.chance(locus->hot_spot->shares[strand])) {
      // Every read gets the same wrong bases here.
      Random own(chromosome_->positions[site.range.begin]);
      writer.copy_to(site.range.begin);
      writer.burst(own, random.one_of(locus->hot_spot->bursts[strand]));
    }
  }
  burst_to(fragment.end);
  return writer.finish(random, grade.plain_qualities);
}

}  // namespace plait::test
