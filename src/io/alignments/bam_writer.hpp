#pragma once

#include <memory>
#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"
#include "src/io/files/pending_file.hpp"

namespace plait::alignments {

/// Writes sorted SAM lines as a BAM file with its index. An existing file and its index are kept until `commit`.
class BamWriter {
 public:
  /// `header` has the lines that follow @HD and @SQ.
  BamWriter(const std::string& path, bool with_index, std::span<const Contig> contigs, const std::string& header);
  ~BamWriter();

  void write(std::string_view line);
  void close();
  void commit();

 private:
  struct Handles;
  files::PendingFile output_;
  std::optional<files::PendingFile> index_;
  std::unique_ptr<Handles> handles_;
};

}  // namespace plait::alignments
