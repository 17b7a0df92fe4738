#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "src/io/vcf/bcf_encoder.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::vcf {

/// Records as they will stand in the file, with what its index needs of each record.
struct PackedVcf {
  struct Mark {
    int contig = 0;  ///< in `contigs`
    Range range;
    u64 end = 0;  ///< the offset after the record, as if `bytes` were the whole file
    /// More than one only if compressed, for records in one 16 kb window: a tabix index cannot tell them apart.
    int records = 1;
  };

  std::string bytes;
  std::vector<std::string> contigs;
  std::vector<Mark> marks;

  /// The bytes of one record, if they are not compressed.
  [[nodiscard]] std::string_view record(std::size_t index) const {
    return std::string_view(bytes).substr(0, marks[index].end).substr(index == 0 ? 0 : marks[index - 1].end);
  }
};

struct VcfEncoding {
  bool compressed = false;
  const BcfEncoder* bcf = nullptr;  ///< null for text
};

/// Appends text to bytes as files::append_blocks does.
using BlockCompressor = std::function<void(std::string_view, std::string&)>;

/// Encodes and compresses sorted records, on any thread, and notes where each ends for the index.
class VcfPacker {
 public:
  explicit VcfPacker(VcfEncoding encoding) : encoding_(encoding) {}

  /// From now on, megabytes of text wait for this compressor. An empty one restores compression block by block.
  void compress_with(BlockCompressor compressor) { compressor_ = std::move(compressor); }

  /// For the records that follow.
  void set_contig(std::string_view name);
  void add(const VcfRecord& record);
  /// A record that is already in the file's encoding.
  void add_encoded(std::string_view bytes, Range range);
  /// A record of an input.
  void copy(const RecordView& record);
  /// Text of a bgzipped input, which may start and end within a line. If it is all of `bgzf_block`, that is copied in
  /// place of compressing it again. Only for compressed text.
  void copy_text(std::string_view text, std::string_view bgzf_block = {});

  /// Bytes packed since the last `take`.
  [[nodiscard]] std::size_t size() const { return packed_.bytes.size(); }
  PackedVcf take();

 private:
  std::string& buffer() { return encoding_.compressed ? waiting_ : packed_.bytes; }
  void end_record(Range range);
  void mark(Range range, u64 end);
  /// Compresses whole blocks of what waits, or all of it.
  void compress(bool all);

  VcfEncoding encoding_;
  BlockCompressor compressor_;
  std::string waiting_;    ///< without `compressor_`, less than a BGZF block between records
  std::string open_line_;  ///< the start of a copied line whose end has not come yet
  PackedVcf packed_;
};

}  // namespace plait::vcf
