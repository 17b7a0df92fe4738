#pragma once

#include "src/io/vcf/packer.hpp"

namespace plait {

/// Packs records as they are formatted, while their text is in the cache and their places need not be parsed.
class RecordPacker {
 public:
  explicit RecordPacker(bool compresses) : compresses_(compresses) {}

  /// Append a record's line to this, and then call `end_record`.
  std::string& text() { return compresses_ ? waiting_ : packed_.bytes; }

  void start_contig(const std::string& name);
  void end_record(Range range);

  /// All since the last call. It starts no contig.
  PackedVcf take();

 private:
  bool compresses_;
  std::string waiting_;  ///< less than a block, between records
  PackedVcf packed_;
  std::size_t last_size_ = 0;
};

}  // namespace plait
