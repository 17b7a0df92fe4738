#pragma once
// A stretch of one gVCF as text. Nearly all lines are reference blocks under no site, so only their POS is read. A
// block is parsed when a site asks for it.

#include <optional>
#include <span>

#include "src/io/gvcf_input/gvcf_file.hpp"
#include "src/io/vcf/record_view.hpp"

namespace plait::gvcf_input {

/// Where a file's next chunk starts to read.
struct Bookmark {
  std::optional<u64> offset;  ///< nothing once the contig has no more records
  int next_pos = 0;           ///< of the first line that has not been read
};

class GvcfChunk {
 public:
  /// Reads the lines that overlap `range`. The bookmark moves on to the first line that reaches `next_begin`.
  void read(const GvcfFile& file, const Contig& contig, Range range, int next_begin, Bookmark& bookmark);

  [[nodiscard]] std::size_t bytes() const { return text_.size(); }

  /// Calls `visit(record)` for each line with ALTs, in order.
  template <class Visit>
  void each_variant(Visit visit) const {
    for (const Line& line : variants_) visit(record_of(line));
  }

  /// The reference block over a position, if there is one.
  [[nodiscard]] std::optional<vcf::RecordView> block_at(int pos) const;

 private:
  struct Line {
    int pos;
    u32 length;
    std::size_t start;  ///< in `text_`
  };

  [[nodiscard]] vcf::RecordView record_of(const Line& line) const {
    return vcf::RecordView(std::string_view(text_).substr(line.start, line.length));
  }
  /// Returns false at the first line past the range. `line` starts after CHROM.
  bool add_line(std::string_view line, std::size_t start, std::size_t length, Range range, Bookmark& bookmark);
  [[nodiscard]] std::size_t first_reaching(int pos, std::size_t otherwise) const;

  std::string text_;
  std::vector<Line> blocks_;
  std::vector<Line> variants_;
  const GvcfFile* file_ = nullptr;
  const Contig* contig_ = nullptr;
};

}  // namespace plait::gvcf_input
