#pragma once

#include "src/io/alignments/alignment_file.hpp"

struct bam1_t;

namespace plait::alignments {

/// One thread's iterator over one BAM or CRAM file.
class RecordCursor {
 public:
  /// Without `with_read_groups`, a CRAM file's tags are not decoded, which saves a third of the time or more.
  RecordCursor(const AlignmentFile& file, const std::string& reference_path, bool with_read_groups);
  RecordCursor(RecordCursor&&) noexcept;
  ~RecordCursor();

  /// Starts a query; `advance` then gives the first record that overlaps `interval`.
  void seek(Interval interval);
  /// Steps to the next record; false after the last.
  bool advance();

  /// The current record, without its bases, name hash, sample and library.
  [[nodiscard]] const Read& read() const { return read_; }
  [[nodiscard]] int contig() const { return interval_.contig; }
  [[nodiscard]] i64 end() const;
  [[nodiscard]] const char* name() const;
  /// SEQ, at four bits a base, and then QUAL.
  [[nodiscard]] std::span<const u8> seq_and_quals() const;
  /// Empty if the record has no RG tag. It may also be empty if read groups were not asked for.
  [[nodiscard]] std::string_view read_group() const;

 private:
  friend class BamWriter;

  [[nodiscard]] const bam1_t* record() const;
  /// Calls `visit` on each record without a contig.
  void each_unplaced(const std::function<void()>& visit);

  struct Handles;

  const AlignmentFile* file_;
  std::unique_ptr<Handles> handles_;
  Interval interval_;
  Read read_;
};

}  // namespace plait::alignments
