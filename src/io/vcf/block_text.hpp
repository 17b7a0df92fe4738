#pragma once
// The reference records of a gVCF as lines. A genome has hundreds of millions.

#include <span>
#include <string>

#include "plait/detail/base/portable.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait {

struct BlockLine {
  Range range;
  char base = 'N';
  int min_depth = 0;
};

class BlockText {
 public:
  /// With `each_base`, a record has AD in place of END. Blocks with `floors`, the ascending bounds of the bands from 0,
  /// have only GT, DP and the lowest GQ of their band. The bounds must outlive this.
  BlockText(const std::string& contig, const std::string& non_ref_symbol, bool each_base,
            std::span<const int> floors = {});

  /// `call` is over the reference and any other allele.
  void append(const BlockLine& block, const SampleCall& call, std::string& text);

 private:
  std::string line_;  ///< starts with the contig, and has room for any line
  std::size_t start_;
  std::string middle_;  ///< from REF to END's value, or to the sample
  bool each_base_;
  std::span<const int> floors_;
};

}  // namespace plait
