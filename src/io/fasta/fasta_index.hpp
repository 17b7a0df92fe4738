#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "plait/detail/types/contig.hpp"
#include "src/io/files/scratch_folder.hpp"

namespace plait::fasta {

/// The .fai index of a FASTA file. A missing index is built, and saved beside the file if its folder is writable.
/// A file that cannot be indexed (gzip, a pipe, uneven lines, UTF-16) is first copied into a form that can.
class FastaIndex {
 public:
  explicit FastaIndex(const std::string& path);

  /// The columns of a .fai line after the name.
  struct Layout {
    i64 length = 0;
    i64 offset = 0;
    i64 line_bases = 0;
    i64 line_bytes = 0;

    [[nodiscard]] i64 offset_of(i64 pos) const { return offset + (pos / line_bases * line_bytes) + (pos % line_bases); }
  };

  /// The path of the FASTA file, or of its copy, that has the .fai (and the .gzi if it is bgzipped) beside it.
  [[nodiscard]] const std::string& indexed_path() const { return indexed_path_; }
  [[nodiscard]] const std::vector<Contig>& contigs() const { return contigs_; }
  /// Null if there is no such contig.
  [[nodiscard]] const Layout* find(const std::string& contig) const;

 private:
  bool index_in_place(const std::string& path, bool compressed);
  void index_a_copy(const std::string& path);
  void read_layouts();

  files::ScratchFolder scratch_;
  std::string indexed_path_;
  std::vector<Contig> contigs_;
  std::unordered_map<std::string, Layout> layouts_;
};

}  // namespace plait::fasta
