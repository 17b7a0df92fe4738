#pragma once

#include <memory>
#include <span>

#include "plait/detail/types/contig.hpp"
#include "src/io/files/pending_file.hpp"

namespace plait::vcf {
class TabixIndex;
}

namespace plait::regions {

/// Writes a bgzipped BED file of four columns, with a tabix index. It keeps no file open, so a run can have thousands.
class BedWriter {
 public:
  /// `contigs` must outlive it.
  BedWriter(const std::string& path, std::span<const Contig> contigs);
  ~BedWriter();

  /// Rows must come in sorted order. One that continues the last under the same name is merged into it.
  void add(Interval interval, std::string_view name);

  /// `close` finishes the file and its index, and `commit` then renames both.
  void close();
  void commit() { files::commit_with_index(file_, &index_file_, {".tbi", ".csi"}); }

 private:
  void end_row();
  void write_block();

  std::span<const Contig> contigs_;
  files::PendingFile file_;
  files::PendingFile index_file_;
  std::unique_ptr<vcf::TabixIndex> index_;
  u64 size_ = 0;
  Interval row_{};
  std::string row_name_;
  std::string text_;  ///< less than a BGZF block
};

}  // namespace plait::regions
