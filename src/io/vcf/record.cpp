#include "src/io/vcf/record.hpp"

#include <spdlog/fmt/compile.h>

#include <array>
#include <charconv>
#include <limits>
#include <utility>

namespace plait::vcf {
namespace {

/// `decimals` is as in Field.
void append_float(double number, int decimals, std::string& text) {
  std::array<char, std::numeric_limits<double>::max_exponent10 + 32> digits;
  const std::chars_format format = decimals < 0 ? std::chars_format::general : std::chars_format::fixed;
  text.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number, format, std::abs(decimals)).ptr);
}

}  // namespace

// printf rounds the exact value. Scaling may round it to a tie, and the product's error (from fma) breaks that tie.
double rounded(double value, int decimals) {
  if (decimals < 0 && value != 0) decimals = -decimals - 1 - static_cast<int>(std::floor(std::log10(std::abs(value))));
  const double scale = std::pow(10.0, decimals);
  const double scaled = value * scale;
  const double error = std::fma(value, scale, -scaled);
  const bool is_false_tie = scaled - std::floor(scaled) == 0.5 && error != 0;
  return std::nearbyint(is_false_tie ? scaled + std::copysign(0.25, error) : scaled) / scale;
}

std::string definition_line(const char* kind, const Field& field) {
  constexpr std::array kTypeNames = {"Flag", "Integer", "Float", "String", "String"};
  return fmt::format("##{}=<ID={},Number={},Type={},Description=\"{}\">\n", kind, field.id, field.number,
                     kTypeNames[static_cast<int>(field.type)], field.description);
}

void append_text(const Field& field, const FieldValues& values, std::string& text) {
  if (values.numbers.empty()) text += values.text.empty() ? "." : values.text;
  for (std::size_t index = 0; index < values.numbers.size(); ++index) {
    const double number = values.numbers[index];
    if (index > 0) text += field.type == FieldType::kGenotype ? values.text[0] : ',';
    if (std::isnan(number)) {
      text += '.';
    } else if (field.type != FieldType::kFloat) {
      const fmt::format_int digits(static_cast<i64>(number));
      text.append(digits.data(), digits.size());
    } else {
      append_float(number, field.decimals, text);
    }
  }
}

void append_line(std::string_view contig, const VcfRecord& record, std::string& text) {
  fmt::format_to(std::back_inserter(text), FMT_COMPILE("{}\t{}\t{}\t{}\t"), contig, record.range.begin + 1,
                 record.id.empty() ? "." : record.id, record.alleles[0]);
  for (const char* separator = ""; const std::string_view allele : std::span(record.alleles).subspan(1))
    text.append(std::exchange(separator, ",")).append(allele);
  append_float(record.quality, kQualDecimals, text += record.alleles.size() == 1 ? ".\t" : "\t");
  text += '\t';
  for (const char* separator = ""; const char* filter : record.filters)
    text.append(std::exchange(separator, ";")).append(filter);
  text += '\t';
  for (const char* separator = ""; const auto& [field, values] : record.info) {
    text.append(std::exchange(separator, ";")).append(field->id);
    if (field->type != FieldType::kFlag) append_text(*field, values, text += '=');
  }
  if (record.info.empty()) text += '.';
  for (char separator = '\t'; const auto& [field, samples] : record.format)
    (text += std::exchange(separator, ':')) += field->id;
  for (std::size_t sample = 0; !record.format.empty() && sample < record.format[0].second.size(); ++sample) {
    for (char separator = '\t'; const auto& [field, samples] : record.format)
      append_text(*field, samples[sample], text += std::exchange(separator, ':'));
  }
  text += '\n';
}

}  // namespace plait::vcf
