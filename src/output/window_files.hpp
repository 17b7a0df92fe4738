#pragma once

#include <map>
#include <optional>

#include "src/io/alignments/bam_writer.hpp"
#include "src/io/alignments/read_files.hpp"
#include "src/output/realignment.hpp"

namespace plait::output {

/// A window that reached a limit, or any window with --bam-output. Both tiles report a window on their border.
struct WindowOutput {
  Interval owned;
  std::string limits;  ///< comma-separated names
  std::vector<AlignedRow> rows;
  int sample = 0;
};

/// The per-window outputs: --capped-windows and --bam-output.
class WindowFiles {
 public:
  /// A file whose path is empty is left out.
  WindowFiles(const alignments::ReadFiles& reads, const std::string& capped_path, const std::string& bam_path,
              bool with_bam_index, const std::string& command_line);

  /// Windows must come in order. A repeated window is skipped.
  void write(std::span<const WindowOutput> windows);
  void close();
  void commit();

 private:
  void write_rows_before(std::pair<int, int> place);

  std::span<const Contig> contigs_;
  std::optional<files::PendingFile> capped_;
  std::string capped_lines_;
  std::optional<alignments::BamWriter> bam_;
  std::multimap<std::pair<int, int>, std::string> waiting_;  ///< SAM lines held until no window can precede them
  std::span<const std::string> samples_;
  std::vector<Interval> last_;  ///< by sample
};

}  // namespace plait::output
