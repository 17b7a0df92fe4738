#pragma once
// Indexes that are built while the records are written.

#include <memory>
#include <string>

#include "src/io/files/pending_file.hpp"
#include "src/io/vcf/bcf_encoder.hpp"

namespace plait::vcf {

class VcfIndex {
 public:
  VcfIndex() = default;
  VcfIndex(const VcfIndex&) = delete;
  VcfIndex& operator=(const VcfIndex&) = delete;
  virtual ~VcfIndex() = default;

  /// Records come sorted, each with the offset after it. False if the index cannot hold this one. It stands for
  /// `records`, as a PackedVcf::Mark does.
  [[nodiscard]] virtual bool add(const std::string& contig, Range range, u64 end, int records) = 0;
  virtual void save(const files::PendingFile& file) = 0;
};

/// TBI, or CSI if `large`, for BGZF. `start` is the offset of the first record. `bcf` is null for text.
std::unique_ptr<VcfIndex> make_tabix_index(bool large, u64 start, const BcfEncoder* bcf);

/// The linear index (.idx) that GATK keeps beside a plain file.
std::unique_ptr<VcfIndex> make_tribble_index(std::string indexed_path, u64 start);

}  // namespace plait::vcf
