#pragma once
// A tile's compressed BAM data, and what is needed to decode and filter its reads.

#include "callers/reads/filter.hpp"

namespace plait::bam {

/// A BGZF block without its header and trailer.
struct BgzfBlock {
  Extent bytes;
  Extent text;  ///< its place in the decompressed data, where the blocks lie end to end
  u32 crc = 0;
};

/// Blocks that a device compressed. One that would not have become smaller has no bytes.
struct DeflatedBlocks {
  std::span<const BgzfBlock> blocks;
  std::span<const u8> bytes;
};

/// Consecutive records of one file: a chunk of its index.
struct RecordRun {
  Extent text;
  u16 segment = 0;
  u32 file = 0;
};

struct SegmentQuery {
  int contig = 0;
  int contig_length = 0;
  Range loaded;  ///< the records that overlap this are loaded
  Range own;
  int counted_from = 0;
  int any_of_contigs = 0;  ///< if not 0, the records may be on any of so many contigs, or on none
};

/// A record that starts or ends in another window of an index than the record before it, or that is the last.
struct GroupStart {
  u32 at;  ///< in the decompressed data
  int contig;
  int pos;
  i64 end;
};

/// A read group's sample and library, and whether its reads are used.
struct ReadGroupInfo {
  enum Kind : u8 { kKnown, kUnknown, kLeftOut };

  u64 id_hash = 0;
  u16 sample = 0;
  u16 library = 0;
  Kind kind = kUnknown;
  bool is_long = false;
};

struct FileReadGroups {
  Extent groups;  ///< sorted by hash; empty if the RG tags do not matter
  ReadGroupInfo otherwise;
};

struct BamRequest {
  std::span<const u8> bytes;  ///< in the device's memory, from TileStages::take_bytes
  std::span<const BgzfBlock> blocks;
  std::span<const RecordRun> runs;  ///< by segment, then by file, then in the file's order
  std::span<const SegmentQuery> segments;
  std::span<const FileReadGroups> files;
  std::span<const ReadGroupInfo> groups;
  reads::ReadFilter filter;
  bool has_long_reads = false;  ///< in some library
};

}  // namespace plait::bam
