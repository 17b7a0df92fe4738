#include "src/commands/joint/qc_kinship.hpp"

#include <array>
#include <bit>
#include <cmath>
#include <set>

#include "src/commands/joint/cohort_reader.hpp"

namespace plait::joint {
namespace {

constexpr int kBitsPerWord = 64;

constexpr int words_for_bits(int bits) { return (bits + kBitsPerWord - 1) / kBitsPerWord; }

void put_dosage(u64 ref, u64 alt, int index, std::span<DosageBits> words) {
  DosageBits& word = words[index / kBitsPerWord];
  word.ref |= (ref & 1) << (index % kBitsPerWord);
  word.alt |= (alt & 1) << (index % kBitsPerWord);
}

/// Most SNPs of a large cohort are rare, and tell nothing about most pairs.
bool is_common(std::span<const Dosage> dosages) {
  constexpr double kLeastMinorFrequency = 0.05;
  const auto count = [&](Dosage dosage) { return std::ranges::count(dosages, dosage); };
  const auto minor_copies = count(Dosage::kHet) + (2 * std::min(count(Dosage::kHomRef), count(Dosage::kHomAlt)));
  return static_cast<double>(minor_copies) >= kLeastMinorFrequency * 2 * size_of(dosages);
}

}  // namespace

std::optional<double> PairCounts::kinship() const {
  if (fewer_hets() == 0) return {};
  return 0.5 - (squared_distance() / (4.0 * fewer_hets()));
}

double PairCounts::standard_error() const {
  // Under Hardy-Weinberg proportions, the squared distance has a variance of about four times a sample's hets.
  return 0.5 / std::sqrt(std::max(1, fewer_hets()));
}

PairCounts MarkerPlanes::compare(int first, int second, int most_markers) const {
  const std::span<const DosageBits> ones = by_sample[first];
  const std::span<const DosageBits> others = by_sample[second];
  const int words = words_for_bits(std::min(markers, most_markers));
  PairCounts counts;
  for (int word = 0; word < words; ++word) {
    const DosageBits one = ones[word];
    const DosageBits other = others[word];
    const u64 known = (one.ref | one.alt) & (other.ref | other.alt);
    const u64 first_het = one.ref & one.alt & known;
    const u64 second_het = other.ref & other.alt & known;
    counts.sites += std::popcount(known);
    counts.first_het += std::popcount(first_het);
    counts.second_het += std::popcount(second_het);
    counts.both_het += std::popcount(first_het & second_het);
    counts.ibs0 += std::popcount((one.ref ^ other.ref) & (one.alt ^ other.alt) & known);
  }
  return counts;
}

void MarkerPanel::offer(MarkerPlace place, std::span<const Dosage> dosages) {
  const std::pair rank(!is_common(dosages), mix((static_cast<u64>(place.contig) << 32) + place.pos));
  if (by_rank_.size() == kMostMarkers && rank >= by_rank_.rbegin()->first) return;
  Marker marker{place, std::vector<DosageBits>(words_for_bits(samples_))};
  for (int sample = 0; sample < samples_; ++sample) {
    const auto bits = static_cast<u64>(dosages[sample]);
    put_dosage(bits, bits >> 1, sample, marker.dosages);
  }
  by_rank_.emplace(rank, std::move(marker));
  if (by_rank_.size() > kMostMarkers) by_rank_.erase(std::prev(by_rank_.end()));
}

MarkerPlanes MarkerPanel::take_planes() {
  const auto markers = std::exchange(by_rank_, {});
  std::set<MarkerPlace> stretches;
  for (const auto& [rank, marker] : markers) stretches.insert({marker.place.contig, marker.place.pos / kStretchBases});
  MarkerPlanes planes{{}, size_of(markers), size_of(stretches)};
  planes.by_sample.assign(samples_, std::vector<DosageBits>(words_for_bits(planes.markers)));
  in_parallel(words_for_bits(samples_), [&](int word) {
    const int first = word * kBitsPerWord;
    for (int index = 0; const auto& [rank, marker] : markers) {
      const DosageBits bits = marker.dosages[word];
      for (int bit = 0; bit < std::min(kBitsPerWord, samples_ - first); ++bit)
        put_dosage(bits.ref >> bit, bits.alt >> bit, index, planes.by_sample[first + bit]);
      ++index;
    }
  });
  return planes;
}

}  // namespace plait::joint
