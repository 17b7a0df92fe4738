#pragma once
// A record of any caller's VCF or gVCF. Columns are split at once, but fields are parsed on demand: most readers need
// few of them, and other callers' files often violate the specification in fields that plait does not use.

#include <boost/container/small_vector.hpp>

#include <optional>
#include <string_view>
#include <vector>

#include "plait/detail/base/portable.hpp"
#include "src/io/text/fields.hpp"

namespace plait::vcf {

struct Genotype {
  static constexpr int kMissing = -1;
  static constexpr int kInvalid = -2;  ///< neither a number nor `.`

  boost::container::small_vector<int, 2> alleles;  ///< none if the sample has no GT
  bool phased = false;
};

/// One sample's column.
struct SampleView {
  std::string_view keys;
  std::string_view values;

  /// Empty if the sample lacks the field.
  [[nodiscard]] std::string_view field(std::string_view key) const;
  [[nodiscard]] Genotype genotype() const;
  /// A list such as AD or PL. Empty unless all its items are integers.
  [[nodiscard]] std::vector<int> integers(std::string_view key) const;
};

struct RecordView {
  std::string_view line;
  std::string_view contig;
  std::string_view pos;
  std::string_view id;
  std::string_view ref;
  std::string_view alts;
  std::string_view quality;
  std::string_view filter;
  std::string_view info;
  std::string_view format;
  std::string_view samples;
  Range range;  ///< of REF, or up to END. It is empty for an invalid POS, and starts at 0 for a telomere's POS 0

  explicit RecordView(std::string_view text);

  /// REF is 0. Empty if the record has no such allele.
  [[nodiscard]] std::string_view allele(int index) const {
    return index == 0 ? ref : text::nth_field(alts == "." ? "" : alts, ',', index - 1);
  }
  [[nodiscard]] SampleView sample(int index) const { return {format, text::nth_field(samples, '\t', index)}; }

  /// Calls `visit(index, sample)` for the first `count` samples, in one pass over the line.
  template <class Visit>
  void each_sample(int count, Visit visit) const {
    std::string_view left = samples;
    for (int index = 0; index < count; ++index) visit(index, SampleView{format, text::take_field(left, '\t')});
  }
};

/// Empty if the INFO column lacks the key.
std::string_view info_value(std::string_view info, std::string_view key);
std::optional<int> end_in(std::string_view info);

inline bool is_non_ref(std::string_view alt) { return alt == "<NON_REF>" || alt == "<*>"; }

}  // namespace plait::vcf
