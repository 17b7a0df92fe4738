#include "callers/cram/compression_header.hpp"

#include <algorithm>
#include <string_view>

#include "callers/codecs/block_planner.hpp"

namespace plait::cram {
namespace {

using codecs::ByteReader;
using codecs::require;

/// In the order of Series.
constexpr std::array<std::string_view, kSeries> kSeriesKeys = {"BA", "QS", "BS", "IN", "SC", "BB", "DL", "RS", "HC",
                                                               "PD", "FC", "FP", "RN", "BF", "CF", "RL", "AP", "RG",
                                                               "MF", "NS", "NP", "TS", "NF", "FN", "MQ"};

constexpr std::array<std::string_view, 5> kArrayKeys = {"IN", "SC", "BB", "QQ", "RN"};
constexpr std::array<std::string_view, 5> kUnreadKeys = {"QQ", "RI", "TC", "TL", "TN"};

/// The encodings' numbers in the format. The others read bits from the core block.
enum : u8 { kNull = 0, kExternalId = 1, kHuffman = 3, kByteArrayLength = 4, kByteArrayStop = 5 };

/// A size, and so many bytes.
ByteReader read_sized(ByteReader& in) {
  const ByteReader part(in.bytes(in.itf8()));
  require(in.ok());
  return part;
}

/// Calls `read_entry(entries)` for each entry of the next map.
template <class ReadEntry>
void read_map(ByteReader& in, ReadEntry read_entry) {
  ByteReader entries = read_sized(in);
  for (int count = entries.itf8(); count > 0 && entries.ok(); --count) read_entry(entries);
  require(entries.ok() && entries.left() == 0);
}

std::string_view read_key(ByteReader& in) {
  const std::span<const u8> key = in.bytes(2);
  return {reinterpret_cast<const char*>(key.data()), key.size()};
}

/// An encoding of single numbers or bytes.
Encoding read_single(ByteReader& in, std::vector<int>& used_blocks) {
  const int id = in.itf8();
  ByteReader parameters = read_sized(in);
  Encoding encoding;
  if (id == kExternalId) {
    encoding = {Encoding::kExternal, used_blocks.emplace_back(parameters.itf8())};
  } else if (id == kHuffman) {
    // One symbol, whose code has no bits.
    require(parameters.itf8() == 1);
    encoding = {Encoding::kConstant, 0, parameters.itf8()};
    require(parameters.itf8() == 1 && parameters.itf8() == 0);
  }
  require((id == kNull || encoding.kind != Encoding::kNone) && parameters.ok() && parameters.left() == 0);
  return encoding;
}

/// An encoding of arrays of bytes.
Encoding read_array(ByteReader& in, std::vector<int>& used_blocks) {
  const int id = in.itf8();
  ByteReader parameters = read_sized(in);
  Encoding encoding;
  if (id == kByteArrayStop) {
    const u8 stop = parameters.byte();
    encoding = {Encoding::kStopped, used_blocks.emplace_back(parameters.itf8()), stop};
  } else {
    require(id == kByteArrayLength);
    const Encoding lengths = read_single(parameters, used_blocks);
    const Encoding values = read_single(parameters, used_blocks);
    require(lengths.kind != Encoding::kNone && values.kind == Encoding::kExternal);
    encoding = {lengths.kind == Encoding::kExternal ? Encoding::kSized : Encoding::kEqualSized, values.block,
                lengths.block};
  }
  require(parameters.ok() && parameters.left() == 0);
  return encoding;
}

/// For each base of the reference, a byte has the codes of the four others, from its high bits down.
void read_substitutes(ByteReader& in, Slice& slice) {
  for (int base = 0; base < size_of(slice.substitutes); ++base) {
    const u8 codes = in.byte();
    for (int other = 0; other < 4; ++other)
      slice.substitutes[base][(codes >> (6 - (2 * other))) & 3] = "ACGTN"[other < base ? other : other + 1];
  }
}

void read_preserved(ByteReader& in, Slice& slice) {
  const std::string_view key = read_key(in);
  if (key == "SM") {
    read_substitutes(in, slice);
  } else if (key == "TD") {
    read_sized(in);
  } else if (key == "AP") {
    slice.has_position_deltas = in.byte() != 0;
  } else if (key == "RR") {
    slice.has_reference = in.byte() != 0;
  } else {
    require(key == "RN" && in.byte() != 0);
  }
}

}  // namespace

CompressionHeader::CompressionHeader(std::span<const u8> bytes) {
  ByteReader in(bytes);
  read_map(in, [&](ByteReader& entry) { read_preserved(entry, slice); });
  for (const auto& letters : slice.substitutes) require(std::ranges::count(letters, 0) == 0);
  read_map(in, [&](ByteReader& entry) {
    const std::string_view key = read_key(entry);
    const Encoding encoding = (std::ranges::count(kArrayKeys, key) > 0 ? read_array : read_single)(entry, used_blocks);
    if (std::ranges::count(kUnreadKeys, key) > 0) return;
    const auto series = std::ranges::find(kSeriesKeys, key) - kSeriesKeys.begin();
    require(series < kSeries && encodings[series].kind == Encoding::kNone);
    encodings[series] = encoding;
  });
  read_map(in, [&](ByteReader& entry) {
    // The two letters of a tag, and its type.
    const int name = entry.itf8() >> 8;
    has_overriding_tags = has_overriding_tags || name == (('R' << 8) | 'G') || name == (('C' << 8) | 'G');
    read_array(entry, used_blocks);
  });
}

}  // namespace plait::cram
