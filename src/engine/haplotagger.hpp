#pragma once

#include "src/engine/segment_writer.hpp"
#include "src/io/alignments/bam_writer.hpp"

namespace plait::engine {

/// Writes --haplotag: a copy of the reads, with the haplotype and the phase set of each that tells them. A read may
/// have evidence in many tiles, so a contig's reads are copied when all its tiles are done.
class Haplotagger {
 public:
  /// `files` must outlive it.
  Haplotagger(const std::string& path, const alignments::ReadFiles& files, const std::string& reference_path,
              const options::CallOptions& options, int threads);

  /// The reads that overlap the sorted `intervals` are copied, and with `with_unplaced` those without a contig too.
  void start(std::vector<Interval> intervals, bool with_unplaced, const reads::ReadFilter& filter);
  /// Takes the tiles in order.
  void add(const TileOutput& output);
  void close();
  void commit() { writer_.commit(); }

 private:
  struct PhasedSnp {
    int pos;
    int set;
    std::array<u8, 2> bases;  ///< by haplotype
  };

  /// One sample's, on the current contig.
  struct Evidence {
    std::vector<phase::ReadSide> sides;
    std::vector<PhasedSnp> snps;
  };

  /// Copies the reads of the contigs before this one.
  void move_to(int contig);
  void copy(Interval interval, int first_start);
  [[nodiscard]] std::optional<alignments::HaplotypeTag> tag_of(int file) const;

  const alignments::ReadFiles* files_;
  alignments::BamWriter writer_;
  std::vector<alignments::RecordCursor> cursors_;
  reads::ReadFilter filter_;
  std::vector<Interval> intervals_;
  std::size_t copied_ = 0;  ///< of the intervals
  bool with_unplaced_ = false;
  int contig_ = -1;
  std::vector<Evidence> evidence_;  ///< by sample
};

}  // namespace plait::engine
