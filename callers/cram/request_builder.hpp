#pragma once

#include <string>

#include "callers/cram/compression_header.hpp"
#include "callers/cram/container.hpp"

namespace plait::cram {

/// Gathers the slices of a tile into a request. Only the blocks that the reads need are kept. Any function that adds
/// something may throw codecs::LeftToHtslib, and the builder must then be cleared.
class RequestBuilder {
 public:
  void clear();

  /// Takes the IDs of a file's read groups, in the order of its header. The result is for `add_slice`.
  Extent add_groups(std::span<const std::string> ids);
  /// `reference` has the letters from the slice's start on. Returns the slice's index.
  u32 add_slice(const CompressionHeader& header, const StoredSlice& stored, std::string_view reference, Extent groups);

  /// Starts the records of one file over one segment, in the order of BamRequest::runs.
  void start_run(int segment, int file);
  void visit(u32 slice);

  /// `filtering` has the segments, read groups and filter. The result is valid until the builder changes.
  CramRequest finish(bam::BamRequest filtering, bool signs_by_ends);

 private:
  Column add_column(Series series, const CompressionHeader& header, const StoredSlice& stored);
  Extent add_block(int id, const CompressionHeader& header, const StoredSlice& stored);

  codecs::BlockPlanner blocks_;
  std::vector<Slice> slices_;
  std::vector<Visit> visits_;
  std::vector<bam::RecordRun> runs_;
  std::vector<Extent> group_ids_;
};

}  // namespace plait::cram
