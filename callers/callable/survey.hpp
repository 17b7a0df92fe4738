#pragma once
// The types that pass between a device and the host for --qc: depth, and whether each base is callable
// (docs/sample-qc.md).

#include <string_view>

#include "callers/gvcf/ref_confidence.hpp"

namespace plait::callable {

enum class BaseState : u8 { kCallable, kNoReads, kLowDepth, kLowMapq, kExcessDepth, kUnresolved, kRefN };

inline constexpr std::array<std::string_view, 7> kStateNames = {"CALLABLE",     "NO_READS",   "LOW_DEPTH", "LOW_MAPQ",
                                                                "EXCESS_DEPTH", "UNRESOLVED", "REF_N"};

inline std::string_view name_of(BaseState state) { return kStateNames[static_cast<int>(state)]; }

/// A base is callable from this GQ in the gVCF.
inline constexpr int kCallableQuality = 20;
/// Higher depths count as this one in a histogram.
inline constexpr int kMaxHistogramDepth = 65'535;

struct StateRun {
  Range range;
  BaseState state = BaseState::kNoReads;
};

/// A short stretch of one ploidy, which one lane surveys.
struct SurveyPiece {
  Range range;
  gvcf::AltCopiesCost one_copy;
  int bases_before = 0;  ///< in the earlier pieces
};

struct SurveyRequest {
  int segment = 0;
  int sample = 0;
  Range libraries;                      ///< the sample's
  std::span<const SurveyPiece> pieces;  ///< sorted, disjoint, and at least one
  double contamination = 0;
  int max_depth = 0;  ///< more is EXCESS_DEPTH
};

struct PieceDepth {
  u64 sum = 0;
  int min = 0;
  int max = 0;
};

/// Bases are those in the pieces, and reads those that start there.
struct LibraryCounts {
  u64 bases = 0;
  u64 reads = 0;  ///< with the duplicates, and those of low MAPQ
  u64 duplicates = 0;

  void add(const LibraryCounts& more) {
    *this = {bases + more.bases, reads + more.reads, duplicates + more.duplicates};
  }
};

/// Many lanes add to a library's counts, so there are this many copies of them, to be summed.
inline constexpr int kLibraryCopies = 32;

struct Survey {
  std::span<const PieceDepth> depths;        ///< by piece
  std::span<const StateRun> runs;            ///< by the alignments alone; they end at each piece's end
  std::span<const u32> histogram;            ///< bases by depth
  std::span<const LibraryCounts> libraries;  ///< kLibraryCopies of each
};

}  // namespace plait::callable
