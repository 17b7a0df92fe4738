#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait {

/// Lines as they will stand in the file, with what its index needs of each record.
struct PackedVcf {
  struct Mark {
    int contig = 0;  ///< in `contigs`
    Range range;
    u64 end = 0;  ///< the offset after the record, as if `bytes` were the whole file
    /// More than one only in compressed text, for records in one 16 kb window: a tabix index cannot tell them apart.
    int records = 1;
  };

  std::string bytes;
  std::vector<std::string> contigs;
  std::vector<Mark> marks;
};

/// Packs VCF text on any thread. It may come in pieces that end within a line.
class VcfPacker {
 public:
  explicit VcfPacker(bool compresses) : compresses_(compresses) {}

  void add_text(std::string_view text);
  /// A BGZF block as it is, with its text. Only for a packer that compresses.
  void add_block(std::string_view bytes, std::string_view text);

  /// Bytes packed since the last `take`.
  [[nodiscard]] std::size_t size() const { return packed_.bytes.size(); }
  PackedVcf take();

 private:
  void flush();
  /// `text` stands in the bytes from `start` on.
  void mark(std::size_t start, std::string_view text);

  bool compresses_;
  std::string waiting_;    ///< less than a block
  std::string open_line_;  ///< what is packed of a line whose end is not
  PackedVcf packed_;
};

}  // namespace plait
