#pragma once
// A record that is to be written, as typed values. Text and BCF are both encoded from it.

#include <boost/container/small_vector.hpp>

#include <cmath>
#include <string>
#include <vector>

#include "plait/detail/base/portable.hpp"

namespace plait::vcf {

enum class FieldType : u8 { kFlag, kInteger, kFloat, kString, kGenotype };

/// An INFO or FORMAT field.
struct Field {
  const char* id;
  const char* number;  ///< as in the header
  FieldType type;
  const char* description;
  int decimals = 3;  ///< of a float; a negative number gives significant digits instead
};

inline constexpr double kMissingNumber = NAN;

/// A field's values for the record or for one sample. GT has its alleles in `numbers`, and its separator in `text`.
struct FieldValues {
  boost::container::small_vector<double, 6> numbers;
  std::string text;

  [[nodiscard]] bool empty() const { return numbers.empty() && text.empty(); }
};

struct VcfRecord {
  Range range;  ///< of REF
  std::string_view id;
  boost::container::small_vector<std::string_view, 4> alleles;  ///< REF first
  double quality = 0;
  boost::container::small_vector<const char*, 4> filters;
  /// The fields that it has. A record of one sample needs no allocation.
  boost::container::small_vector<const Field*, 24> info;
  boost::container::small_vector<const Field*, 16> format;
  std::size_t samples = 0;
  /// Those of each INFO field, and then of each FORMAT field by sample.
  boost::container::small_vector<FieldValues, 32> values;

  [[nodiscard]] std::span<const FieldValues> format_values(std::size_t field) const {
    return {values.data() + info.size() + (field * samples), samples};
  }
};

inline constexpr int kQualDecimals = 2;

/// The number that results from printing `value` with `decimals` and parsing it again, so that BCF equals VCF.
double rounded(double value, int decimals);

/// The header line of a field. `kind` is INFO or FORMAT.
std::string definition_line(const char* kind, const Field& field);

void append_text(const Field& field, const FieldValues& values, std::string& text);
/// Appends a VCF line, including its newline.
void append_line(std::string_view contig, const VcfRecord& record, std::string& text);

}  // namespace plait::vcf
