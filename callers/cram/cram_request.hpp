#pragma once
// A tile's compressed CRAM slices, and what is needed to rebuild their records.

#include "callers/bam/bam_request.hpp"
#include "callers/codecs/step.hpp"

namespace plait::cram {

/// The data series that the device reads.
enum Series : u8 {
  // Features take values from these, as reads do from the first two.
  kBase,
  kQuality,
  kSubstitution,
  kInsertion,
  kSoftClip,
  kBaseRun,
  kDeletion,
  kSkip,
  kHardClip,
  kPadding,
  // One value for each feature.
  kFeatureCode,
  kFeaturePosition,
  // At most one value for each record.
  kName,
  kFlags,
  kCramFlags,
  kReadLength,
  kPosition,
  kReadGroup,
  kMateFlags,
  kMateContig,
  kMatePosition,
  kTemplateLength,
  kRecordsToMate,
  kFeatureCount,
  kMappingQuality,
};

inline constexpr int kFeatureSeries = kPadding + 1;
inline constexpr int kSeries = kMappingQuality + 1;

/// Where a slice has the values of one series, in the work array of its blocks.
struct Column {
  enum Kind : u8 {
    kAbsent,
    kConstant,
    kBytes,
    kNumbers,  ///< at `index`
    kStopped,  ///< arrays of bytes, each before a stop byte whose offset is at `index`
    kSized,    ///< arrays of bytes, with their ends at `index`
  };

  Kind kind = kAbsent;
  u8 byte = 0;  ///< the low byte of `number`
  int number = 0;
  Extent bytes;
  u32 index = 0;  ///< the offset of a count, which the values follow
};

struct Slice {
  int contig = 0;
  int start = 0;     ///< 0-based
  Extent records;    ///< among those of all slices
  Extent reference;  ///< its letters from `start` on, in the compressed bytes
  Extent groups;     ///< its file's read groups; empty if they do not matter
  bool has_reference = true;
  bool has_position_deltas = true;
  /// The letter for each of A, C, G, T and N in the reference, and each substitution code.
  std::array<std::array<u8, 4>, 5> substitutes{};
  std::array<Column, kSeries> columns{};
};

/// A slice as a part of a RecordRun. Each segment that a slice overlaps has a visit to it.
struct Visit {
  u32 slice = 0;
  u32 run = 0;
  Extent records;  ///< among those of all visits
};

struct CramRequest {
  /// It has no blocks, and its runs have no text.
  bam::BamRequest filtering;
  codecs::BlockSteps blocks;
  std::span<const Slice> slices;
  std::span<const Visit> visits;  ///< by run, and then in the file's order
  /// The read groups' IDs in the compressed bytes, in the order of their files' headers.
  std::span<const Extent> group_ids;
  /// Whether the TLEN of mates that start together takes its sign from their ends, as it does from htslib 1.23 on.
  bool signs_by_ends = false;
};

}  // namespace plait::cram
