#pragma once

#include <algorithm>
#include <array>
#include <numeric>
#include <string_view>

#include "plait/detail/base/limits.hpp"
#include "plait/detail/types/read.hpp"

namespace plait::reads {

/// What becomes of a read: kept, or the first reason to drop it.
enum class FilterResult : u8 {
  kKept,
  kUnmapped,
  kSecondary,
  kFailedQc,
  kDuplicate,
  kLowMappingQuality,
  kNoSequence,
  kNoQualities,
  kTooLong,
  kSpliced,
  kBadAlignment,
  kUnknownReadGroup,
};

inline constexpr std::array<std::string_view, 12> kFilterResultNames = {
    "kept",        "unmapped",     "secondary", "failed_qc", "duplicate",     "low_mapping_quality",
    "no_sequence", "no_qualities", "too_long",  "spliced",   "bad_alignment", "unknown_read_group"};

/// Reads by FilterResult.
struct ReadCounts : std::array<u64, kFilterResultNames.size()> {
  [[nodiscard]] u64 kept() const { return front(); }
  [[nodiscard]] u64 total() const { return std::accumulate(begin(), end(), u64{0}); }
  [[nodiscard]] u64 dropped() const { return total() - kept(); }
  [[nodiscard]] auto commonest_reason() const { return std::max_element(begin() + 1, end()) - begin(); }
};

/// The user's options for filtering single reads.
struct ReadFilter {
  int min_mapping_quality = kMinMappingQuality;
  bool keep_duplicates = false;
  bool soft_clips = true;
  int min_base_quality = 0;    ///< lower base qualities become kUninformativeQuality
  bool lists_dropped = false;  ///< whether the loaders list the reads that `is_listed`, for --qc

  [[nodiscard]] PLAIT_HD bool is_listed(FilterResult result) const {
    return lists_dropped && (result == FilterResult::kDuplicate || result == FilterResult::kLowMappingQuality);
  }
};

/// BAM's value for a missing MAPQ, and in the first base quality for missing qualities.
inline constexpr u8 kMissing = 0xff;

/// MAPQ 255 means "not available" in SAM, but STAR writes it for uniquely mapped reads.
PLAIT_HD constexpr u8 usable_mapq(u8 mapq) { return mapq == kMissing ? kUniqueMappingQuality : mapq; }

PLAIT_HD inline FilterResult filter_alignment(const Read& read, int contig_length) {
  if (read.quals.empty()) return FilterResult::kNoSequence;
  if (read.quals[0] == kMissing) return FilterResult::kNoQualities;

  i64 aligned = 0;
  i64 deleted = 0;
  i64 unaligned = 0;
  for (const u32 element : read.cigar) {
    const CigarOp op = op_of(element);
    if (op == CigarOp::kSkip) return FilterResult::kSpliced;
    if (op > CigarOp::kDifferent) return FilterResult::kBadAlignment;
    if (is_aligned(op)) aligned += length_of(element);
    if (op == CigarOp::kDeletion) deleted += length_of(element);
    if (op == CigarOp::kInsertion || op == CigarOp::kSoftClip) unaligned += length_of(element);
  }
  if (read.is_long ? size_of(read.quals) > kMaxLongReadLength || aligned + deleted > i64{4} * kMaxLongReadLength
                   : size_of(read.quals) > kMaxReadLength || aligned + deleted > kMaxReadSpan)
    return FilterResult::kTooLong;
  if (aligned == 0 || aligned + unaligned != size_of(read.quals) || !Range{0, contig_length}.contains(read.pos)) {
    return FilterResult::kBadAlignment;
  }
  if (read.is_long && read.pos + aligned + deleted > i64{contig_length} + kMaxReadSpan)
    return FilterResult::kBadAlignment;
  return FilterResult::kKept;
}

/// Does not use `read.bases`, so it can run before SEQ is decoded.
PLAIT_HD inline FilterResult filter_read(const Read& read, int contig_length, int min_mapping_quality) {
  if (read.has(flag::kUnmapped)) return FilterResult::kUnmapped;
  if (read.has(flag::kSecondary)) return FilterResult::kSecondary;
  if (read.has(flag::kFailedQc)) return FilterResult::kFailedQc;
  if (read.has(flag::kDuplicate)) return FilterResult::kDuplicate;
  if (usable_mapq(read.mapq) < min_mapping_quality) return FilterResult::kLowMappingQuality;
  return filter_alignment(read, contig_length);
}

}  // namespace plait::reads
