#pragma once

#include <memory>

#include "src/io/alignment_file.hpp"
#include "src/reads/filter.hpp"
#include "src/reads/read_set.hpp"
#include "src/regions/tile.hpp"

namespace plait {

/// One thread's way into a BAM or CRAM file. Records go in and flat arrays come out.
class ReadLoader {
 public:
  ReadLoader(const AlignmentFile& file, const std::string& reference_path);
  ~ReadLoader();

  /// False only if `load` would find no record. A BAM index cannot tell that far from the reads of a small panel.
  bool may_have_reads(const Segment& segment);

  /// Appends the reads within kReadHalo of the segment that pass the filter, and counts those over the segment itself.
  void load(const Segment& segment, RefView ref, ReadSet& reads, ReadCounts& counts);

 private:
  const AlignmentFile* file_;
  std::unique_ptr<AlignmentFile::Handles> own_;
};

}  // namespace plait
