#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "callers/learnt_model.hpp"
#include "src/regions/contig.hpp"

namespace plait {

/// What all threads share of an indexed BAM or CRAM file: its header and its index.
class AlignmentFile {
 public:
  /// Without `index_path`, the index lies beside the file.
  explicit AlignmentFile(std::string path, std::string index_path = "");
  ~AlignmentFile();

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::span<const Contig> contigs() const { return contigs_; }

  /// The distinct pairs of SM and LB, sorted. A file without an SM has one sample, named after the file.
  [[nodiscard]] std::span<const LibraryName> libraries() const { return libraries_; }
  /// Those with an SM, by ID.
  [[nodiscard]] const std::map<std::string, LibraryName>& read_groups() const { return read_groups_; }

  /// Renames the sample of a file without an SM.
  void name_sample(const std::string& name) { libraries_ = {{name, ""}}; }

  /// About how many bytes the reads over `interval` would take as BAM. Zero only if there are none.
  [[nodiscard]] u64 bytes(Interval interval) const;

  /// Whether it is a BAM file on this machine, which the next two need.
  [[nodiscard]] bool has_blocks() const;

  /// Records between two BGZF offsets.
  struct Chunk {
    u64 begin;
    u64 end;
  };

  /// Where the index puts the reads over `interval`, among others.
  [[nodiscard]] std::vector<Chunk> chunks(Interval interval) const;

  /// False if they are not all there. Any thread may call it.
  [[nodiscard]] bool read_bytes(u64 from, std::span<u8> bytes) const;

 private:
  friend class RecordCursor;
  struct Handles;

  /// A line of a CRAM index.
  struct CramSlice {
    Range range;
    u64 bytes = 0;
  };

  void read_header();
  void read_cram_index();

  std::string path_;
  std::string index_path_;
  std::unique_ptr<Handles> handles_;
  int descriptor_ = -1;
  std::vector<Contig> contigs_;
  std::vector<LibraryName> libraries_;
  std::map<std::string, LibraryName> read_groups_;
  std::vector<std::vector<CramSlice>> cram_slices_;  ///< by contig; empty for BAM
};

}  // namespace plait
