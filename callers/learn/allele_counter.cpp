#include "callers/learn/allele_counter.hpp"

#include <numeric>

#include "callers/learn/read_scans.hpp"
#include "callers/model/base_errors.hpp"
#include "callers/reads/mates.hpp"

namespace plait::learn {
namespace {

/// Within this many bases of a gap, a soft clip or a read's end, the aligner may have misplaced a base.
constexpr int kMisplacedReach = 8;
/// A site is left out if two reads, and one in this many, have a gap or a soft clip near it.
constexpr int kDepthPerBrokenRead = 30;
/// An allele in one fragment, or in under one in this many, counts as an error.
constexpr int kDepthPerError = 50;

/// By position in the cell. Overlapping mates count once.
struct SparsePileup {
  std::vector<int> depths;
  std::vector<int> broken;                ///< reads with a gap or a soft clip nearby
  std::vector<std::array<int, 4>> wrong;  ///< mismatches by their base
};

Range without_mate_overlap(const Read& read, Range cell) {
  return cell.within({cell.begin, reads::mate_start(read, {read.pos, cell.end})});
}

SparsePileup pile_up(const reads::ReadSet& reads, std::span<const u32> indices, RefView ref, Range cell) {
  const std::size_t length = cell.length();
  SparsePileup pileup{std::vector<int>(length + 1), std::vector<int>(length + 1),
                      std::vector<std::array<int, 4>>(length)};
  const auto add = [&](Range range, std::vector<int>& steps) {
    range = range.within(cell).shifted(-cell.begin);
    if (range.empty()) return;
    ++steps[range.begin];
    --steps[range.end];
  };
  for (const u32 index : indices) {
    const Read read = reads[index];
    each_inner_stretch(read, without_mate_overlap(read, cell), kMisplacedReach, [&](const auto& segment, Range inner) {
      add(inner, pileup.depths);
      each_mismatch_in(read, segment, inner, ref, [&](int pos, u8 base, u8 quality) {
        if (quality >= model::kMinCountedQuality) ++pileup.wrong[pos - cell.begin][base];
      });
    });
    if (read.cigar.size() == 1) continue;
    reads::each_cigar_segment(read, [&](const reads::CigarSegment& segment) {
      if (!segment.is_placed()) add(segment.positions().padded(kMisplacedReach), pileup.broken);
      if (segment.kind != reads::CigarKind::kClipped || !reads::is_trusted_clip(read, segment)) return;
      const int edge = segment.offset == 0 ? segment.positions().end : segment.pos;
      add(Range{edge, edge}.padded(kMisplacedReach), pileup.broken);
    });
  }
  for (std::vector<int>* steps : {&pileup.depths, &pileup.broken})
    std::partial_sum(steps->begin(), steps->end(), steps->begin());
  return pileup;
}

AlleleCensus find_snp_sites(const SparsePileup& pileup, RefView ref, Range cell) {
  AlleleCensus census;
  for (int index = 0; index < cell.length(); ++index) {
    const u8 base = ref[cell.begin + index];
    const int depth = pileup.depths[index];
    if (base == kN || pileup.broken[index] > std::max(1, depth / kDepthPerBrokenRead)) continue;
    census.counts.bases[base] += depth;
    const std::array<int, 4>& wrong = pileup.wrong[index];
    if (wrong == std::array<int, 4>{}) continue;
    const auto* commonest = std::ranges::max_element(wrong);
    if (*commonest > 1)
      census.sites.push_back({cell.begin + index, base, static_cast<u8>(commonest - wrong.data()), {}, {}});
    for (int other = 0; other < 4; ++other)
      census.counts.errors[base][other] += wrong[other] <= std::max(1, depth / kDepthPerError) ? wrong[other] : 0;
  }
  return census;
}

/// `group` is negative if the read's is not known.
void add_read_to_sites(const Read& read, int group, Range cell, std::span<SnpSite> sites) {
  each_inner_stretch(read, without_mate_overlap(read, cell), kMisplacedReach, [&](const auto& segment, Range inner) {
    for (auto site = std::ranges::lower_bound(sites, inner.begin, {}, &SnpSite::pos);
         site != sites.end() && site->pos < inner.end; ++site) {
      const int offset = site->pos - segment.pos + segment.offset;
      if (read.quals[offset] < model::kMinCountedQuality) continue;
      const AlleleReads one{read.bases[offset] == site->ref ? 1 : 0, read.bases[offset] == site->alt ? 1 : 0};
      site->all = site->all + one;
      if (group >= 0) site->by_group[group] = site->by_group[group] + one;
    }
  });
}

}  // namespace

AlleleCensus count_alleles(const reads::ReadSet& reads, std::span<const u32> indices, std::span<const int> groups,
                           RefView ref, Range cell) {
  AlleleCensus census = find_snp_sites(pile_up(reads, indices, ref, cell), ref, cell);
  // Most reads cover no site. They are sorted, so the first site that one may cover only moves on.
  const std::span<const reads::ReadHead> heads = reads.view({}, {}).heads;
  std::span<SnpSite> ahead = census.sites;
  for (const u32 index : indices) {
    while (!ahead.empty() && ahead.front().pos < heads[index].pos) ahead = ahead.subspan(1);
    if (!ahead.empty() && ahead.front().pos < heads[index].reach.end)
      add_read_to_sites(reads[index], groups.empty() ? -1 : groups[index], cell, ahead);
  }
  return census;
}

}  // namespace plait::learn
