#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "plait/detail/base/portable.hpp"

struct tbx_t;  // NOLINT(readability-identifier-naming): htslib's name

namespace plait::vcf {

/// The .tbi or .csi index of a bgzipped VCF.
class TabixLookup {
 public:
  /// Nothing if the file has no index. One that does not lie beside it is named in `index_path`. Throws if it is stale.
  static std::optional<TabixLookup> load(const std::string& path, const std::string& index_path = "");

  /// Those that have records.
  [[nodiscard]] std::vector<std::string> contigs() const;
  /// A virtual offset before the first record that overlaps `range`; nothing if there surely is none.
  [[nodiscard]] std::optional<u64> offset_before(const std::string& contig, Range range) const;

 private:
  std::string path_;
  std::shared_ptr<tbx_t> index_;
};

}  // namespace plait::vcf
