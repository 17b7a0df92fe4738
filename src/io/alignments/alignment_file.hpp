#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "plait/detail/types/contig.hpp"
#include "plait/detail/types/read.hpp"
#include "src/io/alignments/bam_indexer.hpp"
#include "src/io/files/scratch_folder.hpp"

namespace plait::alignments {

/// Throws if a file's contigs do not suit the run. It is called before any slow work on the file, perhaps twice.
using HeaderCheck = std::function<void(const std::string&, std::span<const Contig>)>;

class AlignmentFile;
/// A ChunkScanner for a file that is still being opened, of which it may use `contigs`, `size` and `read_bytes`.
using FileScanner = std::function<std::optional<std::vector<RecordGroup>>(const AlignmentFile&, u64, u64)>;

/// The header and index of a sorted BAM or CRAM file, shared by all threads. Pipes and SAM files are copied first.
class AlignmentFile {
 public:
  /// If `index_path` is empty, the index is looked for beside the file, or else built.
  explicit AlignmentFile(std::string path, std::string index_path = "", const HeaderCheck& check = {},
                         const FileScanner& scanner = {});
  ~AlignmentFile();

  /// Whether an index lies beside the file. If not, opening it without `index_path` reads the whole file.
  static bool has_index(const std::string& path);

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::span<const Contig> contigs() const { return contigs_; }

  /// The distinct pairs of SM and LB, sorted. A file without an SM has one sample, named after the file.
  [[nodiscard]] std::span<const LibraryName> libraries() const { return libraries_; }
  /// The read groups that have an SM, by ID.
  [[nodiscard]] const std::map<std::string, LibraryName>& read_groups() const { return read_groups_; }

  /// The IDs of all read groups, in the header's order, by which CRAM numbers them.
  [[nodiscard]] std::span<const std::string> group_ids() const { return group_ids_; }

  /// The header, as in SAM.
  [[nodiscard]] std::string_view header_text() const;

  /// The PL of a read group, or for an empty ID that of the first. It is empty if there is none.
  [[nodiscard]] std::string_view platform_of(std::string_view group) const;

  /// Moves a read group, or for an empty ID a file without an SM, to a library of this name.
  void name_library(const std::string& group, const std::string& name);

  /// Renames the sample of a file without an SM.
  void name_sample(const std::string& name) { libraries_ = {{name, ""}}; }

  /// Whether the first read has no contig. In a sorted file, all reads are then unplaced.
  [[nodiscard]] bool starts_with_unplaced_read() const;

  /// Estimates from the index how many bytes the reads over `interval` take as BAM. Zero means that there are none.
  [[nodiscard]] u64 bytes(Interval interval) const;

  [[nodiscard]] bool is_cram() const { return !cram_slices_.empty(); }
  /// Whether it is a local file of BGZF-compressed BAM, or of CRAM 3.0 or 3.1. `size` and `read_bytes` need one of
  /// them.
  [[nodiscard]] bool is_local_bam() const { return descriptor_ >= 0 && !is_cram(); }
  [[nodiscard]] bool is_local_cram() const { return descriptor_ >= 0 && is_cram(); }

  /// The records between two virtual offsets.
  struct Chunk {
    u64 begin;
    u64 end;
  };

  /// The chunks that hold all reads over `interval`, and possibly others.
  [[nodiscard]] std::vector<Chunk> chunks(Interval interval) const;

  /// The offset of a CRAM container from which on all reads over `interval` lie. Nothing if the contig has no reads.
  [[nodiscard]] std::optional<u64> first_container(Interval interval) const;

  [[nodiscard]] u64 size() const { return size_; }
  /// Reads raw bytes at a file offset, and returns false if some are missing. It is thread-safe.
  [[nodiscard]] bool read_bytes(u64 from, std::span<u8> bytes) const;

 private:
  friend class RecordCursor;
  struct Handles;

  /// A line of a CRAM index.
  struct CramSlice {
    Range range;
    u64 bytes = 0;
    u64 container = 0;
    int max_end = 0;  ///< over this slice and all before it, for binary search
  };

  /// The bytes between two containers of a contig that a CRAM index does not account for, and the second's offset.
  struct CramGap {
    u64 bytes = 0;
    i64 end = 0;
  };

  void open_with_header();
  void read_header();
  void open_descriptor();
  void open_index(const FileScanner& scanner);
  void find_index();
  void make_index(const FileScanner& scanner);
  void load_index(Handles& handles) const;
  void check_bam_index();
  void read_cram_index();
  void check_cram_index(i64 last_container);
  void require_no_inner_end(std::vector<CramGap> gaps);
  [[noreturn]] void fail_on_index(const std::string& finding) const;
  /// Throws if the records are unsorted. Returns how far they could be read, for a message.
  std::string require_order();

  files::ScratchFolder scratch_;
  std::string path_;
  std::string readable_path_;  ///< `path_`, or the temporary copy of a pipe or a SAM file
  std::string index_path_;     ///< always a local file
  std::string index_name_;     ///< for messages
  std::unique_ptr<Handles> handles_;
  int descriptor_ = -1;
  u64 size_ = 0;
  std::vector<Contig> contigs_;
  std::vector<LibraryName> libraries_;
  std::map<std::string, LibraryName> read_groups_;
  std::vector<std::string> group_ids_;
  std::vector<std::string> group_platforms_;         ///< by `group_ids_`
  std::vector<std::vector<CramSlice>> cram_slices_;  ///< by contig; empty for BAM
};

}  // namespace plait::alignments
