#include "callers/learn/cell_counter.hpp"

#include <algorithm>
#include <numeric>
#include <set>

#include "callers/learn/read_scans.hpp"

namespace plait::learn {
namespace {

/// Most of a SNP's reads must have this base quality, or sequencing errors would look like rare alleles.
constexpr int kMinSnpQuality = 25;
/// Within this many bases of the end of an aligned block, a mismatch may be a misaligned indel.
constexpr int kMargin = 8;
/// Read pairs are neighbours if they start within this many bases of each other.
constexpr int kNeighbourhood = 100;

struct Mismatch {
  std::pair<int, u8> allele;  ///< its position and base
  bool is_high_quality;
  u8 mapq;
};

/// PCR duplicates share their errors, which would look like rare alleles. This keeps the first of the reads with the
/// same position, template length and strand, except in libraries with fixed ends.
std::vector<u32> without_duplicates(const reads::ReadSet& reads, std::span<const u32> indices,
                                    const CellCensus& census) {
  // The reads are sorted, so only those at one position are compared, and most are alone there.
  const std::span<const reads::ReadHead> heads = reads.view({}, {}).heads;
  std::set<std::tuple<u16, int, bool>> seen;
  std::vector<u32> kept;
  kept.reserve(indices.size());
  for (std::size_t first = 0, last = 0; first < indices.size(); first = last) {
    while (last < indices.size() && heads[indices[last]].pos == heads[indices[first]].pos) ++last;
    seen.clear();
    for (const u32 index : indices.subspan(first, last - first)) {
      const reads::ReadHead& head = heads[index];
      if (last - first == 1 || head.is_long || head.template_length == 0 ||
          census.libraries.at(head.library).has_fixed_ends() ||
          seen.emplace(head.library, head.template_length, (head.flags & flag::kReverse) != 0).second)
        kept.push_back(index);
    }
  }
  return kept;
}

/// `ends` has the position and template length of each pair.
void count_same_ends(std::vector<std::pair<int, int>>& ends, LibraryCell& cell) {
  std::ranges::sort(ends);
  auto low = ends.begin();
  auto high = ends.begin();
  for (auto first = ends.begin(), last = first; first != ends.end(); first = last) {
    while (last != ends.end() && *last == *first) ++last;
    while (low->first < first->first - kNeighbourhood) ++low;
    while (high != ends.end() && high->first <= first->first + kNeighbourhood) ++high;
    const auto same = static_cast<int>(last - first);
    const auto neighbours = static_cast<int>(high - low) - 1;
    if (neighbours == 0) continue;
    cell.pairs_with_neighbours += same;
    cell.same_ends += same * (same - 1.0) / neighbours;
  }
}

void count_library(const reads::ReadSet& reads, std::span<const u32> indices, Range binned, LibraryCell& cell) {
  cell.bases.resize(binned.length() / model::kBinLength);
  std::vector<std::pair<int, int>> ends;
  for (const u32 index : indices) {
    const Read read = reads[index];
    cell.sample = read.sample;
    const Range aligned = reads::positions_of(read, read.kept, false).within(binned).shifted(-binned.begin);
    for (int bin = aligned.begin / model::kBinLength; bin * model::kBinLength < aligned.end && !aligned.empty(); ++bin)
      cell.bases[bin] += aligned.within({bin * model::kBinLength, (bin + 1) * model::kBinLength}).length();
    if (read.has(flag::kPaired) && read.template_length > 0) ends.emplace_back(read.pos, read.template_length);
  }
  count_same_ends(ends, cell);
}

void count_sample(const reads::ReadSet& reads, std::span<const u32> indices, RefView ref, Range binned,
                  SampleCell& cell) {
  std::vector<int> depths(binned.length() + 1);
  std::vector<Mismatch> mismatches;
  for (const u32 index : indices) {
    const Read read = reads[index];
    ++cell.reads_by_mapq[std::min<int>(read.mapq, kUniqueMappingQuality)];
    cell.paired_reads += read.has(flag::kPaired) ? 1 : 0;
    cell.discordant_reads += read.has(flag::kPaired) && !read.has(flag::kProperPair) ? 1 : 0;
    each_inner_stretch(read, binned, kMargin, [&](const reads::CigarSegment& segment, Range inner) {
      ++depths[inner.begin - binned.begin];
      --depths[inner.end - binned.begin];
      each_mismatch_in(read, segment, inner, ref, [&](int pos, u8 base, u8 quality) {
        mismatches.push_back({{pos - binned.begin, base}, quality >= kMinSnpQuality, read.mapq});
      });
    });
  }
  std::partial_sum(depths.begin(), depths.end(), depths.begin());
  // A position without two mismatches of high quality has no SNP, and need not be sorted.
  std::vector<int> at_position(binned.length());
  for (const Mismatch& one : mismatches) at_position[one.allele.first] += one.is_high_quality ? 1 : 0;
  std::erase_if(mismatches, [&](const Mismatch& one) { return at_position[one.allele.first] < 2; });
  std::ranges::sort(mismatches, {}, [](const Mismatch& one) { return (4 * one.allele.first) + one.allele.second; });
  for (auto first = mismatches.begin(), last = first; first != mismatches.end(); first = last) {
    int high_quality = 0;
    int mapqs = 0;
    for (; last != mismatches.end() && last->allele == first->allele; ++last) {
      high_quality += last->is_high_quality ? 1 : 0;
      mapqs += last->mapq;
    }
    const auto all = static_cast<int>(last - first);
    const int pos = first->allele.first;
    if (high_quality >= 2 && 2 * high_quality > all)
      cell.snps.push_back({pos / model::kBinLength, all, depths[pos], mapqs / all});
  }
}

}  // namespace

CellCensus count_cell(const reads::ReadSet& reads, std::span<const int> groups, RefView ref, Range cell,
                      bool with_base_errors) {
  CellCensus census;
  const Range bins{(cell.begin + model::kBinLength - 1) / model::kBinLength, cell.end / model::kBinLength};
  if (bins.empty()) return census;
  for (int bin = bins.begin; bin < bins.end; ++bin)
    census.gc_classes.push_back(model::gc_class(ref.bases, ref.origin, bin));
  const Range binned{bins.begin * model::kBinLength, bins.end * model::kBinLength};
  for (const auto& [library, indices] : group_reads(reads, &reads::ReadHead::library))
    count_library(reads, indices, binned, census.libraries[library]);
  for (const auto& [sample, indices] : group_reads(reads, &reads::ReadHead::sample)) {
    const std::vector<u32> distinct = without_duplicates(reads, indices, census);
    SampleCell& counts = census.samples[sample];
    count_sample(reads, distinct, ref, binned, counts);
    counts.alleles = count_alleles(reads, distinct, groups, ref, binned);
    if (with_base_errors) counts.base_errors = count_base_errors(reads, distinct, ref, binned);
  }
  return census;
}

}  // namespace plait::learn
