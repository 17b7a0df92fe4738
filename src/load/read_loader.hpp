#pragma once

#include "callers/reads/filter.hpp"
#include "callers/reads/read_set.hpp"
#include "plait/detail/types/tile.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/alignments/record_cursor.hpp"

namespace plait::load {

/// Makes `read` of the cursor's record, with its sample and library if it is kept. Nothing if its sample was not
/// chosen.
std::optional<reads::FilterResult> filter_record(const alignments::ReadFiles& files, int file,
                                                 const alignments::RecordCursor& record,
                                                 const reads::ReadFilter& filter, Read& read);

/// One thread's way into the files of a run. Records go in and flat arrays come out.
class ReadLoader {
 public:
  ReadLoader(const alignments::ReadFiles& files, const std::string& reference_path, const reads::ReadFilter& filter);

  /// False only if `load` would find no record. A BAM index cannot tell that far from the reads of a small panel.
  bool may_have_reads(const Segment& segment);

  /// The first position of the interval that a record lies on.
  std::optional<int> first_covered(Interval interval);

  /// Appends the reads within `halo` of the segment that pass the filter, and counts those over the segment itself.
  /// Once `reads` has `enough`, it stops at the next position. Returns that, or the segment's end.
  int load(const Segment& segment, int halo, RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts,
           u32 enough = ~0U);

  /// Appends the reads that the filter drops although their alignments can be used, and returns its reasons.
  std::vector<reads::FilterResult> load_dropped(Interval interval, RefView ref, reads::ReadSet& reads);

 private:
  template <class Visit>
  void each_record(Interval interval, Visit visit);

  const alignments::ReadFiles* files_;
  reads::ReadFilter filter_;
  std::vector<alignments::RecordCursor> cursors_;
};

}  // namespace plait::load
