#pragma once

#include <memory>

#include "callers/reads/filter.hpp"
#include "src/io/alignments/read_files.hpp"

namespace plait {

class RecordCursor;

/// Counts what the filter makes of the reads of one file, at the places that it is shown.
class ReadCensus {
 public:
  ReadCensus(const ReadFiles& files, int file, const std::string& reference_path, const ReadFilter& filter);
  ~ReadCensus();

  /// Counts the reads that start in the interval. After `enough` records it stops at the next position, and returns
  /// that or the interval's end.
  int count(Interval interval, u64 enough);

  /// Whether the file has reads, and none of them lies on a contig. It cannot tell that of a pipe.
  [[nodiscard]] bool has_only_unplaced_reads() const;

  /// The least quality of a base that can show a variant.
  [[nodiscard]] int evidence_quality() const;

  /// With those of samples that were not chosen, which are not counted further.
  [[nodiscard]] u64 records() const { return records_; }
  [[nodiscard]] const ReadCounts& results() const { return results_; }
  /// The kept reads in which under a tenth of the bases have `evidence_quality`.
  [[nodiscard]] u64 poor_reads() const { return poor_reads_; }

 private:
  void count_record();

  const ReadFiles* files_;
  int file_;
  ReadFilter filter_;
  std::unique_ptr<RecordCursor> cursor_;
  u64 records_ = 0;
  ReadCounts results_{};
  u64 poor_reads_ = 0;
};

}  // namespace plait
