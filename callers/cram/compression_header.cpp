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

/// The encodings' numbers in the format. Those not named here read only the core block.
enum : u8 { kNull = 0, kExternalId = 1, kHuffman = 3, kByteArrayLength = 4, kByteArrayStop = 5, kLastEncoding = 9 };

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

Encoding read_huffman(ByteReader& parameters) {
  const int symbols = parameters.itf8();
  const int symbol = parameters.itf8();
  if (symbols != 1 || parameters.itf8() != 1 || parameters.itf8() != 0) return {Encoding::kOther};
  return {Encoding::kConstant, 0, symbol};
}

Encoding read_encoding(ByteReader& in, std::vector<int>& used_blocks, bool is_part = false) {
  const int id = in.itf8();
  ByteReader parameters = read_sized(in);
  require(id >= 0 && id <= kLastEncoding);
  Encoding encoding{id == kNull ? Encoding::kNone : Encoding::kOther};
  if (id == kHuffman) {
    encoding = read_huffman(parameters);
  } else if (id == kExternalId) {
    encoding = {Encoding::kExternal, used_blocks.emplace_back(parameters.itf8())};
  } else if (id == kByteArrayStop) {
    const u8 stop = parameters.byte();
    encoding = {Encoding::kStopped, used_blocks.emplace_back(parameters.itf8()), stop};
  } else if (id == kByteArrayLength) {
    require(!is_part);
    const Encoding lengths = read_encoding(parameters, used_blocks, true);
    const Encoding values = read_encoding(parameters, used_blocks, true);
    if (lengths.kind == Encoding::kExternal && values.kind == Encoding::kExternal)
      encoding = {Encoding::kSized, values.block, lengths.block};
  }
  require(parameters.ok() && (encoding.kind == Encoding::kOther || parameters.left() == 0));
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
    const auto series = std::ranges::find(kSeriesKeys, read_key(entry)) - kSeriesKeys.begin();
    const Encoding encoding = read_encoding(entry, used_blocks);
    if (series == kSeries) return;
    require(encodings[series].kind == Encoding::kNone);
    encodings[series] = encoding;
  });
  read_map(in, [&](ByteReader& entry) {
    // The two letters of a tag, and its type.
    const int name = entry.itf8() >> 8;
    has_overriding_tags = has_overriding_tags || name == (('R' << 8) | 'G') || name == (('C' << 8) | 'G');
    read_encoding(entry, used_blocks);
  });
}

}  // namespace plait::cram
