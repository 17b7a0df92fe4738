#pragma once

#include <map>
#include <optional>

#include "src/io/alignments/bam_writer.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/output/realignment.hpp"

namespace plait::output {

/// A window that reached a limit, or any for --bam-output. One at the edge of two tiles comes from both.
struct WindowOutput {
  Interval owned;
  std::string limits;  ///< their names, between commas
  std::vector<AlignedRow> rows;
};

/// The outputs of `call` that go by window: the list of those that reached a limit, and the realigned reads.
class WindowFiles {
 public:
  /// A file whose path is empty is left out.
  WindowFiles(const alignments::ReadFiles& reads, const std::string& capped_path, const std::string& bam_path,
              bool with_bam_index, const std::string& command_line);

  /// Windows come in order, and may come twice.
  void write(std::span<const WindowOutput> windows);
  void close();
  void commit();

 private:
  void write_rows_before(std::pair<int, int> place);

  std::span<const Contig> contigs_;
  std::optional<files::PendingFile> capped_;
  std::string capped_lines_;
  std::optional<alignments::BamWriter> bam_;
  std::multimap<std::pair<int, int>, std::string> waiting_;  ///< SAM lines that a later window may come before
  Interval last_{-1, {}};
};

}  // namespace plait::output
