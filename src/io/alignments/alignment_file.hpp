#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/contig.hpp"
#include "plait/detail/types/read.hpp"
#include "src/io/files/scratch_folder.hpp"

namespace plait::alignments {

/// Gets a file's path and contigs before any slow work on it, perhaps twice, and throws if they do not suit the run.
using HeaderCheck = std::function<void(const std::string&, std::span<const Contig>)>;

/// What all threads share of a sorted BAM or CRAM file: its header and its index. A pipe and SAM are copied first.
class AlignmentFile {
 public:
  /// Without `index_path`, the index lies beside the file or is made.
  explicit AlignmentFile(std::string path, std::string index_path = "", const HeaderCheck& check = {});
  ~AlignmentFile();

  /// False if opening it without `index_path` would read all of it.
  static bool has_index(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  /// The same, or that of the copy of a pipe or of SAM.
  [[nodiscard]] const std::string& readable_path() const { return readable_path_; }
  [[nodiscard]] std::span<const Contig> contigs() const { return contigs_; }

  /// The distinct pairs of SM and LB, sorted. A file without an SM has one sample, named after the file.
  [[nodiscard]] std::span<const LibraryName> libraries() const { return libraries_; }
  /// Those with an SM, by ID.
  [[nodiscard]] const std::map<std::string, LibraryName>& read_groups() const { return read_groups_; }

  /// Renames the sample of a file without an SM.
  void name_sample(const std::string& name) { libraries_ = {{name, ""}}; }

  /// Whether its first read has no contig. A sorted file has those last, so all its reads are unplaced then.
  [[nodiscard]] bool starts_with_unplaced_read() const;

  /// About how many bytes the reads over `interval` would take as BAM. Zero only if there are none.
  [[nodiscard]] u64 bytes(Interval interval) const;

  [[nodiscard]] bool is_cram() const { return !cram_slices_.empty(); }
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
    int reach = 0;  ///< the last end of this slice and those before it
  };

  void open_with_index(const HeaderCheck& check);
  void open_with_header();
  void read_header();
  void open_index();
  void find_index();
  void make_index();
  void load_index(Handles& handles) const;
  void check_bam_index();
  void read_cram_index();
  void check_cram_index(i64 last_container);
  [[noreturn]] void fail_on_index(const std::string& finding) const;
  /// Reads as many records as can be read, and says how far that was.
  std::string require_order();

  files::ScratchFolder scratch_;
  std::string path_;
  std::string readable_path_;
  std::string index_path_;  ///< on this machine
  std::string index_name_;  ///< for messages
  std::unique_ptr<Handles> handles_;
  int descriptor_ = -1;
  std::vector<Contig> contigs_;
  std::vector<LibraryName> libraries_;
  std::map<std::string, LibraryName> read_groups_;
  std::vector<std::vector<CramSlice>> cram_slices_;  ///< by contig; empty for BAM
};

}  // namespace plait::alignments
