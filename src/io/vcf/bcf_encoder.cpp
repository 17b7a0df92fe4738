#include "src/io/vcf/bcf_encoder.hpp"

#include <htslib/hts_endian.h>

#include <algorithm>
#include <bit>

#include "plait/error.hpp"
#include "src/io/hts/handles.hpp"

namespace plait::vcf {
namespace {

/// A type byte holds counts under this.
constexpr int kLongCount = 15;

/// The lowest `width` bytes of a word. It may write past the end that it returns.
char* put_word(char* out, u32 word, int width) {
  u32_to_le(word, reinterpret_cast<u8*>(out));
  return out + width;
}

/// The narrowest type, with room under it for the values that BCF reserves.
int type_for(int magnitude) {
  if (magnitude <= -BCF_MIN_BT_INT8) return BCF_BT_INT8;
  return magnitude <= -BCF_MIN_BT_INT16 ? BCF_BT_INT16 : BCF_BT_INT32;
}

char* put_integer(char* out, int number) {
  const int type = type_for(std::abs(number));
  *out = static_cast<char>((1 << 4) | type);
  return put_word(out + 1, number, 1 << (type - 1));
}

char* put_size(char* out, int count, int type) {
  *out++ = static_cast<char>((std::min(count, kLongCount) << 4) | type);
  return count < kLongCount ? out : put_integer(out, count);
}

/// `count` for each sample. In every width, the two lowest numbers mean "missing" and "end of the vector".
char* put_integers(char* out, std::span<const int> numbers, int count) {
  int magnitude = 0;
  for (const int number : numbers)
    magnitude = std::max(magnitude, number <= bcf_int32_vector_end ? 0 : std::abs(number));
  const int type = type_for(magnitude);
  const int width = 1 << (type - 1);
  out = put_size(out, count, type);
  for (const int number : numbers)
    out = put_word(
        out, number <= bcf_int32_vector_end ? (1U << ((8 * width) - 1)) + (number - bcf_int32_missing) : number, width);
  return out;
}

u32 float_bits(double number) {
  return std::isnan(number) ? bcf_float_missing : std::bit_cast<u32>(static_cast<float>(number));
}

char* put_texts(char* out, const Field& field, std::span<const FieldValues> samples) {
  std::vector<std::string> texts(samples.size());
  for (std::size_t sample = 0; sample < samples.size(); ++sample) append_text(field, samples[sample], texts[sample]);
  const int longest = size_of(std::ranges::max(texts, {}, &std::string::size));
  out = put_size(out, longest, BCF_BT_CHAR);
  for (std::string& text : texts) out = std::ranges::copy(text.append(longest - text.size(), 0), out).out;
  return out;
}

/// The word of a sample's value at `index`. Samples with fewer values than others are padded.
int word_of(const Field& field, FieldType type, const FieldValues& values, int index) {
  const bool is_float = type == FieldType::kFloat;
  if (index >= std::max(1, size_of(values.numbers)))
    return is_float ? static_cast<int>(bcf_float_vector_end) : bcf_int32_vector_end;
  const double number = values.numbers.empty() ? kMissingNumber : values.numbers[index];
  if (is_float) return static_cast<int>(float_bits(rounded(number, field.decimals)));
  if (std::isnan(number)) return type == FieldType::kGenotype ? bcf_gt_missing : bcf_int32_missing;
  const auto whole = static_cast<int>(number);
  if (type != FieldType::kGenotype) return whole;
  return index > 0 && values.text == "|" ? bcf_gt_phased(whole) : bcf_gt_unphased(whole);
}

/// `type` is the header's.
char* put_values(char* out, const Field& field, FieldType type, std::span<const FieldValues> samples) {
  if (type == FieldType::kFlag) return put_size(out, 0, BCF_BT_NULL);
  if (type == FieldType::kString) return put_texts(out, field, samples);
  int count = 1;
  for (const FieldValues& values : samples) count = std::max(count, size_of(values.numbers));
  boost::container::small_vector<int, 16> words;
  for (const FieldValues& values : samples) {
    for (int index = 0; index < count; ++index) words.push_back(word_of(field, type, values, index));
  }
  if (type != FieldType::kFloat) return put_integers(out, {words.data(), words.size()}, count);
  out = put_size(out, count, BCF_BT_FLOAT);
  for (const int word : words) out = put_word(out, word, sizeof(word));
  return out;
}

/// More than the record's bytes, even if its numbers are written as text.
std::size_t most_bytes(const VcfRecord& record) {
  constexpr std::size_t kItem = 24;
  const auto bytes_of = [](const FieldValues& values) {
    return (kItem * (values.numbers.size() + 1)) + values.text.size();
  };
  std::size_t bytes = BcfEncoder::kFixedBytes + record.id.size() + (kItem * (2 + record.filters.size()));
  for (const std::string_view allele : record.alleles) bytes += kItem + allele.size();
  for (std::size_t index = 0; index < record.info.size(); ++index) bytes += bytes_of(record.values[index]);
  for (std::size_t index = 0; index < record.format.size(); ++index)
    bytes += record.samples * bytes_of(*std::ranges::max_element(record.format_values(index), {}, bytes_of));
  return bytes;
}

}  // namespace

struct BcfEncoder::Handles {
  hts::VcfHeader header{bcf_hdr_init("r")};
  hts::VcfHeader parser;  ///< a copy, since parsing a line may change it
  hts::VcfRecord record{bcf_init()};
  hts::Text text;
};

BcfEncoder::BcfEncoder(std::string path, const std::string& header)
    : path_(std::move(path)), handles_(std::make_unique<Handles>()) {
  if (!handles_->header || !handles_->record) throw std::bad_alloc();
  if (bcf_hdr_parse(handles_->header.get(), handles_->text.assign(header)->s) != 0)
    throw Error(Fault::kInput, path_, "a contig or sample name cannot stand in a VCF header", "Rename it in the reads");
}

BcfEncoder::~BcfEncoder() = default;

std::string BcfEncoder::header_bytes() const {
  hts::Text text;
  if (bcf_hdr_format(handles_->header.get(), 1, text.get()) != 0) throw std::bad_alloc();
  std::string bytes = "BCF\2\2size";
  u32_to_le(text.view().size() + 1, reinterpret_cast<u8*>(&bytes[5]));
  return bytes.append(text.view()) += '\0';
}

int BcfEncoder::contig(const std::string& name) const { return bcf_hdr_name2id(handles_->header.get(), name.c_str()); }

BcfEncoder::Key BcfEncoder::key(const char* id, bool is_format) const {
  const bcf_hdr_t* header = handles_->header.get();
  const int index = bcf_hdr_id2int(header, BCF_DT_ID, id);
  if (index < 0) throw std::logic_error(std::string("the header lacks ") + id);
  static_assert(BCF_HT_FLAG == 0 && BCF_HT_INT == 1 && BCF_HT_REAL == 2 && BCF_HT_STR == 3);
  const auto type = static_cast<FieldType>(bcf_hdr_id2type(header, is_format ? BCF_HL_FMT : BCF_HL_INFO, index));
  return {index, std::string_view(id) == "GT" ? FieldType::kGenotype : type};
}

void BcfEncoder::put_fixed_fields(char* record, const char* samples, const char* end, int contig, Range range,
                                  double quality, Counts counts) {
  constexpr int kLengthBytes = 8;
  for (const u32 word : {static_cast<u32>(samples - record - kLengthBytes), static_cast<u32>(end - samples),
                         static_cast<u32>(contig), static_cast<u32>(range.begin), static_cast<u32>(range.length()),
                         float_bits(quality), static_cast<u32>((counts.alleles << 16) | counts.info),
                         static_cast<u32>((counts.format << 24) | counts.samples)})
    record = put_word(record, word, sizeof(word));
}

char* BcfEncoder::put_text(char* out, std::string_view text) {
  return std::ranges::copy(text, put_size(out, size_of(text), BCF_BT_CHAR)).out;
}

char* BcfEncoder::put_field(char* out, Key key, std::span<const int> numbers) {
  out = put_integer(out, key.index);
  if (key.type == FieldType::kInteger || key.type == FieldType::kGenotype)
    return numbers.size() == 1 ? put_integer(out, numbers[0]) : put_integers(out, numbers, size_of(numbers));
  const FieldValues values{{numbers.begin(), numbers.end()}, {}};
  return put_values(out, {"", "", FieldType::kInteger, ""}, key.type, {&values, 1});
}

void BcfEncoder::append(int contig, const VcfRecord& record, std::string& bytes) const {
  const std::size_t start = bytes.size();
  bytes.resize(start + most_bytes(record));
  char* out = put_text(&bytes[start + kFixedBytes], record.id);
  for (const std::string_view allele : record.alleles) out = put_text(out, allele);
  std::vector<int> filters;
  filters.reserve(record.filters.size());
  for (const char* filter : record.filters) filters.push_back(key(filter, false).index);
  out = put_integers(out, filters, size_of(filters));
  for (const FieldValues* values = record.values.data(); const Field* field : record.info) {
    const Key own = key(field->id, false);
    out = put_values(put_integer(out, own.index), *field, own.type, {values++, 1});
  }
  const char* samples = out;
  for (std::size_t index = 0; const Field* field : record.format) {
    const Key own = key(field->id, true);
    out = put_values(put_integer(out, own.index), *field, own.type, record.format_values(index++));
  }
  put_fixed_fields(
      &bytes[start], samples, out, contig, record.range, rounded(record.quality, kQualDecimals),
      {size_of(record.alleles), size_of(record.info), size_of(record.format), bcf_hdr_nsamples(handles_->header)});
  bytes.resize(out - bytes.data());
}

void BcfEncoder::append_line(std::string_view line, std::string& bytes) const {
  Handles& h = *handles_;
  if (!h.parser) h.parser.reset(bcf_hdr_dup(h.header.get()));
  if (!h.parser) throw std::bad_alloc();
  const bcf1_t& record = *h.record;
  if (vcf_parse(h.text.assign(line), h.parser.get(), h.record.get()) != 0 || record.errcode != 0 ||
      record.n_sample != bcf_hdr_nsamples(h.parser)) {
    throw Error(Fault::kInput, path_,
                "BCF cannot hold a record that its header does not describe: " + std::string(line),
                "Write .vcf.gz instead");
  }
  const std::size_t start = bytes.size();
  bytes.append(kFixedBytes, 0).append(record.shared.s, record.shared.l).append(record.indiv.s, record.indiv.l);
  const char* end = bytes.data() + bytes.size();
  put_fixed_fields(&bytes[start], end - record.indiv.l, end, record.rid,
                   Range{0, static_cast<int>(record.rlen)}.shifted(static_cast<int>(record.pos)), record.qual,
                   {static_cast<int>(record.n_allele), static_cast<int>(record.n_info), static_cast<int>(record.n_fmt),
                    static_cast<int>(record.n_sample)});
}

}  // namespace plait::vcf
