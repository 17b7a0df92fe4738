#pragma once

#include <memory>
#include <span>
#include <string>

#include "plait/detail/types/contig.hpp"
#include "src/io/files/pending_file.hpp"

namespace plait::alignments {

/// Writes sorted SAM lines as a BAM file with its index. An older file and its index stay until `commit`.
class BamWriter {
 public:
  /// `header` is what follows the lines for the contigs.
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
