#pragma once
// Only the .cpp files of this folder include it.

#include "src/io/alignments/alignment_handles.hpp"

namespace plait {

/// One thread's place in one BAM or CRAM file.
class RecordCursor {
 public:
  RecordCursor(const AlignmentFile& file, const std::string& reference_path);

  [[nodiscard]] bool is_cram() const { return own_.is_cram(); }

  /// Goes to before the first record over `interval`.
  void seek(Interval interval);

  /// Steps to the next record; false after the last.
  bool advance();
  [[nodiscard]] const bam1_t* record() const { return record_.get(); }

 private:
  const AlignmentFile* file_;
  AlignmentFile::Handles own_;
  hts::SamRecord record_{bam_init1()};
  hts::Iterator query_;
  Interval interval_;
  hts_pos_t previous_ = 0;
};

}  // namespace plait
