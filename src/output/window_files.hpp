#pragma once

#include <map>
#include <optional>

#include "src/engine/tile_caller.hpp"
#include "src/io/alignments/bam_writer.hpp"

namespace plait {

/// The outputs of `call` that go by window: the list of those that reached a limit, and the realigned reads.
class WindowFiles {
 public:
  /// A file whose path is empty is left out.
  WindowFiles(const ReadFiles& reads, const std::string& capped_path, const std::string& bam_path,
              const std::string& command_line);

  /// Windows come in order, and may come twice.
  void write(std::span<const WindowOutput> windows);
  void close();
  void commit();

 private:
  void write_rows_before(std::pair<int, int> place);

  std::span<const Contig> contigs_;
  std::optional<PendingFile> capped_;
  std::string capped_lines_;
  std::optional<BamWriter> bam_;
  std::multimap<std::pair<int, int>, std::string> waiting_;  ///< SAM lines that a later window may come before
  Interval last_{-1, {}};
};

}  // namespace plait
