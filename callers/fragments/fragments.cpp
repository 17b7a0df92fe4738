#include "callers/fragments/fragments.hpp"

#include <algorithm>
#include <cmath>

#include "callers/fragments/lanes.hpp"
#include "callers/fragments/preferences.hpp"
#include "callers/pairhmm/pair_hmm.hpp"

namespace plait::fragments {
namespace {

/// MAPQ is capped at this, so that any fragment may be mismapped.
constexpr u8 kMaxMappingQuality = 45;
/// A mismapped fragment resembles the reference, or it would not have mapped here. Its first difference from a
/// haplotype is free, and each further one has this probability.
constexpr double kFurtherDifference = 0.05;
/// In bases. Most reads span a shorter tandem duplication.
constexpr int kShortestDuplication = 30;

constexpr auto kDifferenceProbabilities = [] {
  std::array<double, kMaxEvents + 1> probabilities{1, 1};
  for (int count = 2; count <= kMaxEvents; ++count)
    probabilities[count] = probabilities[count - 1] * kFurtherDifference;
  return probabilities;
}();

/// A mask of the events that a read covers.
u64 covered_events(std::span<const ReadAtEvent> at_events) {
  u64 covered = 0;
  int event = size_of(at_events);
  const auto flag = [&](int back) { return u64{at_events[event - back].covered}; };
  for (; event >= 4; event -= 4) covered = (16 * covered) + ((8 * flag(1)) + (4 * flag(2))) + ((2 * flag(3)) + flag(4));
  for (; event > 0; --event) covered = (2 * covered) + flag(1);
  return covered;
}

}  // namespace

// The loops have no branch on whether a read has a mate, which a processor could not predict.
void Fragments::pair_mates(const ScoredWindow& window) {
  const int reads = size_of(window.reads);
  const std::size_t events = window.events.size();
  first_reads_.resize(reads + 1);
  covered_by_read_.resize(reads);
  best_by_read_.resize(reads);
  for (int read = 0; read < reads; ++read)
    covered_by_read_[read] = covered_events(window.at_events.subspan(read * events, events));
  int count = 0;
  for (int block = 0; block < reads; block += kSetWordBits) {
    u64 leading = 0;
    for (int read = std::min(reads, block + kSetWordBits) - 1; read >= block; --read)
      leading = (2 * leading) + u64{read == 0 || window.reads[read].fragment != window.reads[read - 1].fragment};
    for (; leading != 0; leading &= leading - 1) first_reads_[count++] = block + lowest_bit(leading);
  }
  first_reads_[count] = reads;
  count_ = count;
  likelihoods_.assign(haplotypes_, count, 1);
  bests_.assign(1, count, 1);
  mapqs_.assign(likelihoods_.rows(), 0);
  covered_.assign(likelihoods_.rows(), 0);
  fittest_.resize(likelihoods_.rows());
  rivals_.resize(likelihoods_.rows());
  const int* firsts = first_reads_.data();
  const u64* by_read = covered_by_read_.data();
  u64* covered = covered_.data();
  for (int fragment = 0; u8& mapq : std::span(mapqs_).first(count)) {
    const int first = firsts[fragment];
    const int last = firsts[fragment + 1] - 1;
    mapq = std::min(window.reads[first].mapq, window.reads[last].mapq);
    covered[fragment++] = by_read[first] | by_read[last];
  }
}

void Fragments::multiply_mates(const ScoredWindow& window) {
  static constexpr auto kWithoutMate = [] {
    std::array<double, kMaxHaplotypes> ones{};
    ones.fill(1);
    return ones;
  }();
  const std::size_t haplotypes = haplotypes_;
  const std::size_t rows = likelihoods_.rows();
  double* const first_column = likelihoods_[0];
  for (int fragment = 0; fragment < count_; ++fragment) {
    const Range mates = reads(fragment);
    const double* of_first = window.likelihoods.data() + (mates.begin * haplotypes);
    const double* of_mate = mates.length() > 1 ? of_first + haplotypes : kWithoutMate.data();
    double best_of_first = 0;
    double best_of_mate = 0;
    for (std::size_t h = 0; h < haplotypes; ++h) {
      best_of_first = std::max(best_of_first, of_first[h]);
      best_of_mate = std::max(best_of_mate, of_mate[h]);
      first_column[(h * rows) + fragment] = of_first[h] * of_mate[h];
    }
    // Without a mate, the second of these replaces the first.
    best_by_read_[mates.end - 1] = best_of_mate;
    best_by_read_[mates.begin] = best_of_first;
  }
}

PLAIT_WITH_AVX2 void Fragments::allow_for_mismapping(std::span<const u64> haplotypes, bool use_mapq) {
  const double* errors = pairhmm::phred_table<double>().data();
  const int rows = likelihoods_.rows();
  const int count = size_of(haplotypes);
  double* const first_column = likelihoods_[0];
  for (int row = 0; row < rows; row += kLanes) {
    Lanes best{};
    IntegerLanes fittest{};
    const double* raw = first_column + row;
    for (int h = 0; h < count; ++h, raw += rows) {
      fittest = load_lanes(raw) > best ? IntegerLanes() + h : fittest;
      best = higher(best, load_lanes(raw));
    }
    std::array<u64, kLanes> variants{};
    Lanes mismapped{};
    for (int lane = 0; lane < kLanes; ++lane) {
      variants[lane] = haplotypes[fittest[lane]] & covered_[row + lane];
      mismapped[lane] = errors[use_mapq ? std::min(mapqs_[row + lane], kMaxMappingQuality) : kMaxMappingQuality];
    }
    const Lanes highest = 1 + mismapped;
    IntegerLanes rivals{};
    double* values = first_column + row;
    for (int h = 0; h < count; ++h, values += rows) {
      const auto further = [&](int lane) {
        return kDifferenceProbabilities[count_bits(variants[lane] & ~haplotypes[h])];
      };
      const Lanes floor = mismapped * Lanes{further(0), further(1), further(2), further(3)};
      const Lanes likelihood = (load_lanes(values) / best) + higher(floor, Lanes() + kMinLikelihood);
      store_lanes(likelihood, values);
      rivals |= (kDecisiveRatio * likelihood >= highest) & static_cast<i64>(bit(h));
    }
    store_lanes(highest, bests_[0] + row);
    std::memcpy(&fittest_[row], &fittest, sizeof(fittest));
    std::memcpy(&rivals_[row], &rivals, sizeof(rivals));
  }
  for (int row = count_; row < rows; ++row) {
    for (int h = 0; h < count; ++h) likelihoods_[h][row] = 1;
  }
}

void Fragments::load(const ScoredWindow& window, bool use_mapq) {
  haplotypes_ = size_of(window.haplotypes);
  pair_mates(window);
  multiply_mates(window);
  allow_for_mismapping(window.haplotypes, use_mapq);
  find_duplications(window);
}

PLAIT_WITH_AVX2 int Fragments::count_covering(u64 events) const {
  i64 count = 0;
  for (const u64 covered : covered_) count += (covered & events) != 0 ? 1 : 0;
  return static_cast<int>(count);
}

void Fragments::find_duplications(const ScoredWindow& window) {
  duplicated_.clear();
  for (int index = 0; index < size_of(window.events); ++index) {
    const Event& event = window.events[index];
    if (event.alt_length < kShortestDuplication || rightmost_end(event, window.ref) - event.pos < event.alt_length)
      continue;
    duplicated_.resize(haplotypes_);
    for (int h = 0; h < haplotypes_; ++h) duplicated_[h] += has_bit(window.haplotypes[h], index) ? event.alt_length : 0;
  }
  if (duplicated_.empty()) return;
  read_count_ = size_of(window.reads);
  double bases = 0;
  for (const ReadSummary& read : window.reads) bases += read.length;
  starts_ = std::max(1.0, window.core_length + (bases / std::max(1, read_count_)));
}

double Fragments::mean_duplicated(std::span<const int> haplotypes) const {
  double sum = 0;
  for (const int haplotype : haplotypes) sum += duplicated_[haplotype];
  return sum / size_of(haplotypes);
}

Wide Fragments::exposure(double duplicated) const {
  return Wide::exp(-read_count_ * std::log(1 + (duplicated / starts_)));
}

}  // namespace plait::fragments
