#pragma once

#include <memory>
#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"
#include "src/io/alignments/record_cursor.hpp"
#include "src/io/files/pending_file.hpp"

namespace plait::alignments {

/// The tags HP and PS.
struct HaplotypeTag {
  int haplotype;  ///< 1 or 2
  int phase_set;  ///< counted from 1
};

/// Writes sorted SAM lines or copies of records as a BAM file with its index. An existing file and its index are kept
/// until `commit`.
class BamWriter {
 public:
  /// `header` has the lines that follow @HD. If it does not start with @SQ, those are made from `contigs`.
  BamWriter(const std::string& path, bool with_index, std::span<const Contig> contigs, const std::string& header);
  ~BamWriter();

  void write(std::string_view line);
  /// The cursor's file must have the same contigs. The record loses any phase that it had, and gets `tag`.
  void copy(const RecordCursor& cursor, std::optional<HaplotypeTag> tag);
  /// Copies the records without a contig, which ends the use of the cursor.
  void copy_unplaced(RecordCursor& cursor);
  /// Before any record.
  void compress_on(int threads);
  void close();
  void commit();

 private:
  struct Handles;

  void write_record();

  files::PendingFile output_;
  std::optional<files::PendingFile> index_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace plait::alignments
