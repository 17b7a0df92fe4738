#pragma once
// The reference blocks of a gVCF, as text or BCF. A genome has hundreds of millions, so they bypass VcfRecord.

#include <string>

#include "plait/detail/types/variant.hpp"
#include "src/io/vcf/bcf_encoder.hpp"

namespace plait::vcf {

struct BlockStyle {
  std::string non_ref_symbol = kNonRefAllele;
  bool each_base = false;  ///< a record for each base, with AD in place of END
  /// If there are any, a block has only GT, DP and the highest of these that its GQ reaches. They ascend from 0.
  std::vector<int> floors;
};

class BlockEncoder {
 public:
  /// `bcf` is null for text. `style` must outlive this.
  BlockEncoder(const std::string& contig, const BlockStyle& style, const BcfEncoder* bcf);

  /// Valid until the next call.
  std::string_view encode(const BlockRecord& block);

 private:
  [[nodiscard]] bool is_floored() const { return !style_->floors.empty() && !style_->each_base; }
  char* put_line(const BlockRecord& block, int quality);
  char* put_bcf(const BlockRecord& block, int quality);

  const BlockStyle* style_;
  std::string bytes_;  ///< has room for any record, and starts with what they all start with
  std::size_t start_;
  std::string middle_;  ///< from after REF to END's value, or to the sample
  int bcf_contig_ = -1;
  std::vector<BcfEncoder::Key> bcf_keys_;  ///< empty for text
};

}  // namespace plait::vcf
