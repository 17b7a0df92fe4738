#pragma once

#include "callers/reads/filter.hpp"
#include "callers/reads/read_set.hpp"
#include "plait/detail/types/tile.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/io/alignments/record_cursor.hpp"

namespace plait::load {

/// Filters the cursor's record and copies it to `read`, with its sample and library if it is kept. Returns nothing if
/// its sample was not selected.
std::optional<reads::FilterResult> filter_record(const alignments::ReadFiles& files, int file,
                                                 const alignments::RecordCursor& record,
                                                 const reads::ReadFilter& filter, Read& read);

/// Decodes the reads of all files with htslib, merged by position, into flat arrays. Each thread has its own.
class ReadLoader {
 public:
  /// `with_groups` must be true if `load_on` is to tell the read groups of one library apart.
  ReadLoader(const alignments::ReadFiles& files, const std::string& reference_path, const reads::ReadFilter& filter,
             bool with_groups = false);

  /// False only if `load` would find no record. The index alone cannot tell, as a BAM bin is far wider than a target.
  bool may_have_reads(const Segment& segment);

  /// The first position in the interval that any record overlaps.
  std::optional<int> first_covered(Interval interval);

  /// Appends the reads within `halo` of the segment that pass the filter, and counts those over the segment itself.
  void load(const Segment& segment, int halo, RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts);

  /// As `load` without a halo, for a range that starts where the last call, to `first_covered`, found a record, and
  /// that lies in its interval. It reads on from that record, so nothing is decoded twice.
  /// Once `reads` holds `enough`, it stops at the next start position. Returns that position, or the range's end.
  /// If `groups` is not null, it gets each read's index among the files' read groups.
  int load_on(Range range, RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts, u32 enough,
              std::vector<int>* groups = nullptr);

  /// Calls `visit` for each read that passes the filter, without its bases, until that returns false.
  void each_kept(Interval interval, const std::function<bool(const Read&)>& visit);

  /// Appends the reads that fail the filter but have a valid alignment, and returns the reason for each.
  std::vector<reads::FilterResult> load_dropped(Interval interval, RefView ref, reads::ReadSet& reads);

 private:
  struct Bounds {
    Range loaded;  ///< of a long read
    Range counted;
    int counted_from;
  };

  void seek(Interval interval);
  /// Visits the records that start before `end`, until `visit` returns false. That record is then still waiting.
  template <class Visit>
  void each_waiting(int end, Visit visit);
  template <class Visit>
  void each_record(Interval interval, Visit visit);
  void take(const alignments::RecordCursor& record, const Read& read, reads::FilterResult result, const Bounds& bounds,
            RefView ref, reads::ReadSet& reads, reads::ReadCounts& counts) const;

  const alignments::ReadFiles* files_;
  reads::ReadFilter filter_;
  std::vector<alignments::RecordCursor> cursors_;
  /// A heap of the files that have a record waiting, after its position, so that ties go to the earlier file.
  std::vector<std::pair<int, int>> waiting_;
};

}  // namespace plait::load
