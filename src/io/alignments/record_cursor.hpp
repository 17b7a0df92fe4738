#pragma once

#include "src/io/alignments/alignment_file.hpp"

namespace plait::alignments {

/// One thread's place in one BAM or CRAM file.
class RecordCursor {
 public:
  RecordCursor(const AlignmentFile& file, const std::string& reference_path);
  RecordCursor(RecordCursor&&) noexcept;
  ~RecordCursor();

  /// Goes to before the first record over `interval`.
  void seek(Interval interval);
  /// Steps to the next record; false after the last.
  bool advance();

  /// The record's own fields, but for its bases.
  [[nodiscard]] const Read& read() const { return read_; }
  [[nodiscard]] int contig() const { return interval_.contig; }
  [[nodiscard]] i64 end() const;
  [[nodiscard]] const char* name() const;
  /// SEQ, at four bits a base, and then QUAL.
  [[nodiscard]] std::span<const u8> seq_and_quals() const;
  /// Empty if it has none.
  [[nodiscard]] std::string_view read_group() const;

 private:
  struct Handles;

  const AlignmentFile* file_;
  std::unique_ptr<Handles> own_;
  Interval interval_;
  Read read_;
};

}  // namespace plait::alignments
