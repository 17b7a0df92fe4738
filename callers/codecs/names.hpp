#pragma once
// The name tokeniser (CRAM codecs specification, section 5). A name is a row of tokens, each of which is new or follows
// from that of an earlier name. A lane decodes each place of the row. The names are then spelt, a lane for each.

#include "callers/codecs/byte_reader.hpp"
#include "callers/codecs/lane_values.hpp"
#include "callers/codecs/step.hpp"

namespace plait::codecs {

using NameScratch = std::array<NameStreams, kMaxTokenPlaces>;

/// Takes values from the streams of one place. An invalid token has the kind kType.
class TokenReader {
 public:
  static constexpr u32 kMaxLength = 254;

  PLAIT_HD explicit TokenReader(const u8* work) : work_(work) {}

  [[nodiscard]] PLAIT_HD Token peek_type(const NameStream& types) const {
    if (types.count == 0) return Token::kType;
    return static_cast<Token>(types.count == NameStream::kImplied ? types.first : work_[types.first]);
  }

  PLAIT_HD static void drop_type(NameStream& types) {
    types = types.count == NameStream::kImplied ? NameStream{static_cast<u32>(Token::kMatch), types.count}
                                                : NameStream{types.first + 1, types.count - 1};
  }

  /// A number of one byte or of four, or -1.
  PLAIT_HD i64 take(NameStream& stream, u32 size) const {
    if (stream.count < size) return -1;
    ByteReader in({work_ + stream.first, size});
    stream = {stream.first + size, stream.count - size};
    return size == 1 ? in.byte() : in.word();
  }

  PLAIT_HD NameToken read(Token type, NameStreams& streams, NameToken before) const {
    if (type == Token::kMatch) return before.kind >= Token::kNothing ? NameToken{} : before;
    if (type >= Token::kNothing) return type > Token::kEnd ? NameToken{} : NameToken{0, type, 0};
    if (type == Token::kType) return {};
    NameStream& values = streams[static_cast<int>(type)];
    if (type == Token::kString) return read_string(values);
    const i64 value = take(values, type == Token::kNumber || type == Token::kPadded ? 4 : 1);
    if (value < 0) return {};
    if (type == Token::kChar && value > 0) return {static_cast<u32>(value), type, 1};
    if (type == Token::kNumber) return number(value);
    if (type == Token::kPadded) return padded(value, take(streams[static_cast<int>(Token::kPaddedWidth)], 1));
    if (type == Token::kDelta && before.kind == Token::kNumber) return number(before.value + value);
    if (type == Token::kPaddedDelta && before.kind == Token::kPadded)
      return padded(before.value + value, before.length);
    return {};
  }

 private:
  PLAIT_HD static u8 digits_of(u32 value) {
    u8 digits = 1;
    for (u32 power = 10; digits < 10 && value >= power; power *= 10) ++digits;
    return digits;
  }

  /// Writers store a zero as a padded number, and readers differ on one that is not.
  PLAIT_HD static NameToken number(i64 value) {
    if (value == 0 || value >> 32 != 0) return {};
    return {static_cast<u32>(value), Token::kNumber, digits_of(value)};
  }

  PLAIT_HD static NameToken padded(i64 value, i64 width) {
    if (width > 9 || width < digits_of(value)) return {};
    return {static_cast<u32>(value), Token::kPadded, static_cast<u8>(width)};
  }

  PLAIT_HD NameToken read_string(NameStream& stream) const {
    for (u32 length = 0; length < min_of(stream.count, kMaxLength + 1); ++length) {
      if (work_[stream.first + length] != 0) continue;
      const NameToken token{stream.first, Token::kString, static_cast<u8>(length)};
      stream = {stream.first + length + 1, stream.count - length - 1};
      return token;
    }
    return {};
  }

  const u8* work_;
};

/// Runs a kNames step.
template <LaneGroup Lanes>
class NameDecoder {
 public:
  PLAIT_HD NameDecoder(Lanes lanes, const Step& step, std::span<u8> work)
      : lanes_(lanes),
        work_(work.data()),
        names_(step.value),
        width_((step.in.count / sizeof(NameStreams)) - 1),
        row_of_(reinterpret_cast<u32*>(work.data() + step.extra.first)),
        tokens_(reinterpret_cast<NameToken*>(work.data() + step.spare.first)) {}

  /// False unless the names, each with a zero after it, fill the output exactly.
  PLAIT_HD bool run(const NameStreams* streams, std::span<u8> out, NameScratch& scratch) {
    lanes_.each(static_cast<int>(width_), [&](int place) { scratch[place] = streams[place + 1]; });
    if (!read_rows(streams[0], scratch)) return false;
    barrier(lanes_);
    return spell_names(out);
  }

 private:
  static constexpr u32 kNoRow = ~0U;

  /// A duplicate shares the row of its original. There is room for a row for each distance of a different name.
  PLAIT_HD bool read_rows(const NameStreams& first_place, NameScratch& scratch) {
    const TokenReader reader(work_);
    NameStream types = first_place[static_cast<int>(Token::kType)];
    NameStream duplicates = first_place[static_cast<int>(Token::kDuplicate)];
    NameStream differences = first_place[static_cast<int>(Token::kDifferent)];
    for (u32 name = 0, rows = 0; name < names_; ++name) {
      const Token type = reader.peek_type(types);
      if (type != Token::kDuplicate && type != Token::kDifferent) return false;
      TokenReader::drop_type(types);
      const bool is_new = type == Token::kDifferent;
      const i64 distance = is_new ? reader.take(differences, 4) : reader.take(duplicates, 4);
      if (distance < (is_new ? 0 : 1) || distance > name) return false;
      const u32 like = distance == 0 ? kNoRow : row_of_[name - distance];
      // All lanes write the same word, so no barrier is needed.
      row_of_[name] = is_new ? rows : like;
      if (is_new && !read_row(rows++, like, scratch)) return false;
    }
    return true;
  }

  /// A lane reads only the tokens that it wrote itself. The places after a name's end take nothing from their streams.
  PLAIT_HD bool read_row(u32 row, u32 like, NameScratch& scratch) {
    const TokenReader reader(work_);
    const Range places{0, static_cast<int>(width_)};
    constexpr NameToken kAfterEnd{0, Token::kEnd, 0};
    PerLane<Token> types;
    PerLane<NameToken> before;
    const u32 ends = vote(lanes_, places, [&](int place) {
      before[place] = like == kNoRow ? NameToken{0, Token::kEnd, 0} : tokens_[(like * width_) + place];
      types[place] = reader.peek_type(scratch[place][0]);
      return types[place] == Token::kEnd;
    });
    if (ends == 0) return false;
    const int last = lowest_bit(ends);
    return vote(lanes_, places, [&](int place) {
             NameToken token = kAfterEnd;
             if (place <= last) {
               token = reader.read(types[place], scratch[place], before[place]);
               TokenReader::drop_type(scratch[place][0]);
             }
             tokens_[(row * width_) + place] = token;
             return token.kind == Token::kType;
           }) == 0;
  }

  [[nodiscard]] PLAIT_HD bool spell_names(std::span<u8> out) const {
    u32 done = 0;
    for (u32 first = 0; first < names_; first += kLanes) {
      const Range active = lanes_from(first, names_);
      PerLane<u32> starts;
      on_lanes(lanes_, active, [&](int lane) {
        starts[lane] = 1;
        for (const NameToken token : tokens_of(first + lane)) starts[lane] += token.length;
      });
      const u32 total = sum_before(starts);
      if (total > out.size() - done) return false;
      on_lanes(lanes_, active, [&](int lane) { spell(tokens_of(first + lane), &out[done + starts[lane]]); });
      done += total;
    }
    return done == out.size();
  }

  [[nodiscard]] PLAIT_HD std::span<const NameToken> tokens_of(u32 name) const {
    return {tokens_ + (std::size_t{row_of_[name]} * width_), width_};
  }

  PLAIT_HD void spell(std::span<const NameToken> tokens, u8* to) const {
    for (const NameToken token : tokens) {
      if (token.kind == Token::kChar) {
        *to = token.value;
      } else if (token.kind == Token::kString) {
        for (u32 at = 0; at < token.length; ++at) to[at] = work_[token.value + at];
      } else {
        for (u32 left = token.length, value = token.value; left > 0; value /= 10) to[--left] = '0' + (value % 10);
      }
      to += token.length;
    }
    *to = 0;
  }

  Lanes lanes_;
  const u8* work_;
  u32 names_;
  u32 width_;  ///< of a row
  u32* row_of_;
  NameToken* tokens_;
};

}  // namespace plait::codecs
