#include "src/io/vcf/record.hpp"

#include <spdlog/fmt/fmt.h>

#include <array>
#include <charconv>
#include <limits>
#include <utility>

namespace plait::vcf {
namespace {

/// Gathers short pieces of text, and appends many at once to a string. `flush` must follow the last.
class TextWriter {
 public:
  explicit TextWriter(std::string& text) : text_(&text) {}

  void put(char letter) {
    make_room(1);
    buffer_[size_++] = letter;
  }
  void put(const char* letters) {
    constexpr std::size_t kPiece = 64;
    make_room(kPiece);
    std::size_t size = size_;
    for (const std::size_t end = size + kPiece; *letters != 0 && size < end; ++letters) buffer_[size++] = *letters;
    size_ = size;
    if (*letters != 0) put(letters);
  }
  void put(std::string_view letters) {
    make_room(letters.size());
    if (letters.size() >= buffer_.size()) {
      *text_ += letters;
      return;
    }
    std::size_t size = size_;
    for (const char letter : letters) buffer_[size++] = letter;
    size_ = size;
  }
  void put_integer(i64 number) {
    constexpr std::size_t kLongest = 20;
    make_room(kLongest);
    size_ = std::to_chars(&buffer_[size_], &buffer_[size_] + kLongest, number).ptr - buffer_.data();
  }

  /// Writes what printf does. `decimals` is as in Field.
  void put_float(double number, int decimals) {
    const double size = std::abs(number);
    // From 0.1 to 1, significant digits are decimals.
    const bool is_fixed = decimals >= 0 || (size >= 0.1 && size <= 1) || size == 0;
    if (is_fixed && try_decimals(number, std::abs(decimals), decimals < 0)) return;
    std::array<char, std::numeric_limits<double>::max_exponent10 + 32> digits;
    const std::chars_format format = decimals < 0 ? std::chars_format::general : std::chars_format::fixed;
    put({digits.data(), std::to_chars(digits.begin(), digits.end(), number, format, std::abs(decimals)).ptr});
  }

  void put_values(const Field& field, const FieldValues& values) {
    if (values.numbers.empty()) values.text.empty() ? put('.') : put(values.text);
    for (std::size_t index = 0; index < values.numbers.size(); ++index) {
      const double number = values.numbers[index];
      if (index > 0) put(field.type == FieldType::kGenotype ? values.text[0] : ',');
      if (std::isnan(number)) {
        put('.');
      } else if (field.type != FieldType::kFloat) {
        put_integer(static_cast<i64>(number));
      } else {
        put_float(number, field.decimals);
      }
    }
  }

  void flush() { text_->append(buffer_.data(), std::exchange(size_, 0)); }

 private:
  void make_room(std::size_t bytes) {
    if (size_ + bytes >= buffer_.size()) flush();
  }

  /// Rounds by scaling to an integer. Returns false if the number is too large, or so near a tie that scaling may err.
  bool try_decimals(double number, int decimals, bool drops_zeros) {
    static constexpr std::array kScales = {1.0, 10.0, 100.0, 1e3, 1e4};
    constexpr double kLargest = 1e9;
    constexpr double kNearTie = 1e-5;
    if (decimals >= size_of(kScales)) return false;
    const double scaled = std::abs(number) * kScales[decimals];
    if (std::isnan(scaled) || scaled > kLargest) return false;
    auto digits = static_cast<u32>(scaled);
    const double past_half = scaled - digits - 0.5;
    if (std::abs(past_half) < kNearTie) return false;
    digits += static_cast<u32>(past_half > 0);
    // The divisors are constants, and all four decimals are written, of which the first stay.
    constexpr int kMostDecimals = size_of(kScales) - 1;
    const u64 padded = digits * static_cast<u64>(kScales[kMostDecimals - decimals]);
    const auto fraction = static_cast<u32>(padded % 10'000);
    if (std::signbit(number)) put('-');
    put_integer(static_cast<i64>(padded / 10'000));
    make_room(1 + kMostDecimals);
    char* point = &buffer_[size_];
    *point = '.';
    for (int place = 1; const u32 digit : {fraction / 1000, fraction / 100 % 10, fraction / 10 % 10, fraction % 10})
      point[place++] = static_cast<char>('0' + digit);
    while (drops_zeros && decimals > 0 && point[decimals] == '0') --decimals;
    size_ += decimals == 0 ? 0 : 1 + decimals;
    return true;
  }

  std::string* text_;
  std::array<char, 512> buffer_;
  std::size_t size_ = 0;
};

void put_info(const VcfRecord& record, TextWriter& line) {
  for (std::size_t index = 0; index < record.info.size(); ++index) {
    const Field& field = *record.info[index];
    if (index > 0) line.put(';');
    line.put(field.id);
    if (field.type == FieldType::kFlag) continue;
    line.put('=');
    line.put_values(field, record.values[index]);
  }
  if (record.info.empty()) line.put('.');
}

void put_samples(const VcfRecord& record, TextWriter& line) {
  for (char separator = '\t'; const Field* field : record.format) {
    line.put(std::exchange(separator, ':'));
    line.put(field->id);
  }
  for (std::size_t sample = 0; sample < record.samples; ++sample) {
    for (std::size_t index = 0; index < record.format.size(); ++index) {
      line.put(index == 0 ? '\t' : ':');
      line.put_values(*record.format[index], record.format_values(index)[sample]);
    }
  }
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
  TextWriter writer(text);
  writer.put_values(field, values);
  writer.flush();
}

void append_line(std::string_view contig, const VcfRecord& record, std::string& text) {
  TextWriter line(text);
  line.put(contig);
  line.put('\t');
  line.put_integer(record.range.begin + 1);
  line.put('\t');
  line.put(record.id.empty() ? "." : record.id);
  for (std::size_t index = 0; index < record.alleles.size(); ++index) {
    line.put(index < 2 ? '\t' : ',');
    line.put(record.alleles[index]);
  }
  line.put(record.alleles.size() == 1 ? "\t.\t" : "\t");
  line.put_float(record.quality, kQualDecimals);
  line.put('\t');
  for (const char* separator = ""; const char* filter : record.filters) {
    line.put(std::exchange(separator, ";"));
    line.put(filter);
  }
  line.put('\t');
  put_info(record, line);
  put_samples(record, line);
  line.put('\n');
  line.flush();
}

}  // namespace plait::vcf
