#pragma once

#include <optional>
#include <string_view>

#include "plait/detail/base/portable.hpp"

namespace plait {

/// Any caller's line of VCF, split where it lies.
struct VcfColumns {
  std::string_view contig;
  Range range;  ///< of REF, or up to END
  std::string_view id;
  std::string_view ref;
  std::string_view alts;
  std::string_view quality;
  std::string_view filter;
  std::string_view format;
  std::string_view samples;

  /// Nothing without the first five columns, or if POS is no position.
  static std::optional<VcfColumns> of(std::string_view line);

  /// The place of a key in FORMAT, or -1.
  [[nodiscard]] int format_index(std::string_view key) const;
};

/// END of an INFO column.
std::optional<int> end_in(std::string_view info);

/// Whether an ALT stands for whatever the record does not list.
inline bool is_non_ref(std::string_view alt) { return alt == "<NON_REF>" || alt == "<*>"; }

}  // namespace plait
