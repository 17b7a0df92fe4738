#pragma once
// The bits of a DEFLATE stream (RFC 1951), and the Huffman codes that each of its blocks starts with. The numbers of
// symbols and bits below are those of the RFC's sections 3.2.5 to 3.2.7.

#include "callers/flate/crc.hpp"

namespace plait::flate {

/// Reading past the end of the stream gives zeros.
class BitReader {
 public:
  /// Up to three bytes on either side of `bytes` may be read, but are never used in a stream that is accepted.
  PLAIT_HD explicit BitReader(std::span<const u8> bytes)
      : skipped_(static_cast<int>(reinterpret_cast<std::uintptr_t>(bytes.data()) % 4)),
        words_(bytes.data() - skipped_),
        end_(skipped_ + size_of(bytes)) {
    seek(0);
  }

  PLAIT_HD void seek(int byte) { seek_bit(8 * (byte + skipped_)); }

  /// These three count from the aligned word in which the stream starts.
  [[nodiscard]] PLAIT_HD u32 word(int index) const { return word_at(4 * index); }
  [[nodiscard]] PLAIT_HD int bit() const { return (8 * next_) - count_; }
  PLAIT_HD void seek_bit(int to) {
    next_ = to / 32 * 4;
    ahead_ = word_at(next_);
    bits_ = 0;
    count_ = 0;
    refill();
    drop(to % 32);
  }

  /// Afterwards there are 32 bits or more.
  PLAIT_HD void refill() {
    if (count_ >= 32) return;
    bits_ |= u64{ahead_} << count_;
    count_ += 32;
    next_ += 4;
    ahead_ = word_at(next_);
  }

  [[nodiscard]] PLAIT_HD u32 peek() const { return static_cast<u32>(bits_); }

  PLAIT_HD void drop(u32 count) {
    bits_ >>= count;
    count_ -= static_cast<int>(count);
  }

  PLAIT_HD u32 take(u32 count) {
    const u32 value = peek() & ((1U << count) - 1);
    drop(count);
    return value;
  }

  /// The number of bytes consumed, including a partly read one.
  [[nodiscard]] PLAIT_HD int used() const { return next_ - (count_ / 8) - skipped_; }

 private:
  [[nodiscard]] PLAIT_HD u32 word_at(int at) const { return at < end_ ? aligned_word(words_ + at) : 0; }

  int skipped_;
  const u8* words_;
  int end_;
  int next_ = 0;  ///< where `ahead_` is from
  u32 ahead_ = 0;
  u64 bits_ = 0;
  int count_ = 0;
};

inline constexpr int kMaxCodeLength = 15;

/// A canonical Huffman code.
template <int kSymbols>
struct Code {
  /// By length. Padded with zeros to kMaxCodeLength bits, the codes of up to that length are those below its limit.
  std::array<u16, kMaxCodeLength + 1> limits;
  std::array<u16, kMaxCodeLength + 1> ends;  ///< by length, in `sorted`
  std::array<u16, kSymbols> sorted;

  /// False unless the code is complete. As in zlib and libdeflate, it may also be empty, or have one symbol of one bit.
  template <LaneGroup Lanes>
  PLAIT_HD bool make(Lanes lanes, const u8* lengths, int symbols) {
    lanes.each(kMaxCodeLength + 1, [&](int length) {
      int count = 0;
      for (int symbol = 0; symbol < symbols; ++symbol) count += lengths[symbol] == length ? 1 : 0;
      ends[length] = length == 0 ? 0 : count;
    });
    const auto add_up = [&] {
      int limit = limits[0] = 0;
      for (int length = 1; length <= kMaxCodeLength; ++length) {
        limits[length] = limit += ends[length] << (kMaxCodeLength - length);
        ends[length] += ends[length - 1];
      }
      return limit == 1 << kMaxCodeLength || (ends[kMaxCodeLength] == ends[1] && ends[1] <= 1) ? 1 : 0;
    };
    if (lanes.once(add_up) == 0) return false;
    lanes.each(kMaxCodeLength, [&](int shorter) {
      for (int symbol = 0, place = ends[shorter]; symbol < symbols; ++symbol) {
        if (lengths[symbol] == shorter + 1) sorted[place++] = symbol;
      }
    });
    return true;
  }

  struct Found {
    u32 symbol;
    u32 length;  ///< 0 if `bits` start with no code of these lengths
  };

  [[nodiscard]] PLAIT_HD Found find(u32 bits, Range lengths) const {
    const u32 code = reverse_bits(bits) >> (32 - kMaxCodeLength);
    if (code < limits[lengths.begin - 1] || code >= limits[lengths.end - 1]) return {0, 0};
    u32 length = lengths.begin;
    while (code >= limits[length]) ++length;
    return {sorted[ends[length - 1] + ((code - limits[length - 1]) >> (kMaxCodeLength - length))], length};
  }
};

/// A literal byte, a copy of earlier bytes, or the end of a block.
struct Token {
  u32 bits;      ///< that it takes in the stream; 0 if it is invalid
  u32 length;    ///< of its text; 0 for the end of a block
  u32 distance;  ///< 0 for a literal
  u32 literal;
};

/// The two codes of a block: one for literals and lengths, and one for distances.
class BlockCodes {
 public:
  /// Reads them from the block's header. False if they are invalid.
  template <LaneGroup Lanes>
  PLAIT_HD bool read(Lanes lanes, BitReader& in, bool fixed) {
    int literals = kLiterals;
    int distances = kDistances;
    if (fixed) {
      lanes.each(literals + distances, [&](int symbol) {
        const int literal_length =
            8 + (symbol >= 144 && symbol < 256 ? 1 : 0) - (symbol >= 256 && symbol < 280 ? 1 : 0);
        lengths_[symbol] = symbol < kLiterals ? literal_length : 5;
      });
    } else {
      literals = 257 + static_cast<int>(in.take(5));
      distances = 1 + static_cast<int>(in.take(5));
      if (!read_code_of_lengths(lanes, in)) return false;
      const int after = lanes.once([&] { return read_lengths(in, literals + distances); });
      if (after == 0) return false;
      in.seek_bit(after);
    }
    if (!literals_.make(lanes, lengths_.data(), literals) || !distances_.make(lanes, &lengths_[literals], distances))
      return false;
    lanes.each(size_of(literal_table_),
               [&](int bits) { literal_table_[bits] = literal_entry(bits, {1, kLiteralBits + 1}); });
    lanes.each(size_of(distance_table_),
               [&](int bits) { distance_table_[bits] = distance_entry(bits, {1, kDistanceBits + 1}); });
    return true;
  }

  /// The token at a bit of `words`, of which it reads three.
  [[nodiscard]] PLAIT_HD Token token_at(const u32* words, u32 bit) const {
    const auto from = [](u32 low, u32 high, u32 shift) { return static_cast<u32>(((u64{high} << 32) | low) >> shift); };
    words += bit / 32;
    const u32 first = from(words[0], words[1], bit % 32);
    u32 entry = literal_table_[first % literal_table_.size()];
    if (entry == 0) entry = literal_entry(first, {kLiteralBits + 1, kMaxCodeLength + 1});
    const u32 kind = (entry >> 4) & 15;
    if (kind >= kLiteral || entry == 0) return {entry & 15, kind == kLiteral ? 1U : 0U, 0, entry >> 8};
    const u32 length_bits = (entry & 15) + kind;
    const u32 second = from(first, from(words[1], words[2], bit % 32), length_bits % 32);
    u32 far = distance_table_[second % distance_table_.size()];
    if (far == 0) far = distance_entry(second, {kDistanceBits + 1, kMaxCodeLength + 1});
    if (far == 0) return {0, 0, 0, 0};
    return {length_bits + (far & 15) + ((far >> 4) & 15), 3 + value_of(entry, first), value_of(far, second), 0};
  }

 private:
  static constexpr int kLiteralBits = 10;
  static constexpr int kDistanceBits = 8;
  static constexpr int kLiterals = 288;
  static constexpr int kDistances = 32;
  static constexpr int kLengthSymbols = 19;
  static constexpr int kLengthBits = 7;
  static constexpr u32 kLiteral = 8;
  static constexpr u32 kEndOfBlock = 9;

  /// An entry's value, with the extra bits that follow its code in `bits`.
  PLAIT_HD static u32 value_of(u32 entry, u32 bits) {
    return (entry >> 8) + ((bits >> (entry & 15)) & ((1U << ((entry >> 4) & 15)) - 1));
  }

  /// The code lengths are Huffman-coded too. That code is kept for the moment where the distances' will be.
  template <LaneGroup Lanes>
  PLAIT_HD bool read_code_of_lengths(Lanes lanes, BitReader& in) {
    const int stored = 4 + static_cast<int>(in.take(4));
    lanes.each(kLengthSymbols, [&](int index) {
      BitReader own = in;
      own.seek_bit(in.bit() + (3 * index));
      own.refill();
      lengths_[static_cast<u8>("\20\21\22\0\10\7\11\6\12\5\13\4\14\3\15\2\16\1\17"[index])] =
          index < stored ? own.take(3) : 0;
    });
    in.seek_bit(in.bit() + (3 * stored));
    if (!distances_.make(lanes, lengths_.data(), kLengthSymbols)) return false;
    lanes.each(1 << kLengthBits, [&](int bits) {
      const auto [symbol, length] = distances_.find(bits, {1, kLengthBits + 1});
      distance_table_[bits] = (symbol << 4) | length;
    });
    return true;
  }

  /// Returns the bit after them, or 0 if they are invalid.
  PLAIT_HD int read_lengths(BitReader in, int count) {
    for (int done = 0; done < count;) {
      in.refill();
      const u32 entry = distance_table_[in.peek() % (1 << kLengthBits)];
      const u32 symbol = entry >> 4;
      if (entry == 0 || (symbol == 16 && done == 0)) return 0;
      in.drop(entry & 15);
      if (symbol < 16) {
        lengths_[done++] = symbol;
        continue;
      }
      const u8 value = symbol == 16 ? lengths_[done - 1] : 0;
      const int end = done + static_cast<int>(symbol == 18 ? 11 + in.take(7) : 3 + in.take(symbol - 14));
      if (end > count) return 0;
      while (done < end) lengths_[done++] = value;
    }
    return in.bit();
  }

  /// For a match, the value is its base length minus 3. An invalid symbol gives 0.
  [[nodiscard]] PLAIT_HD u32 literal_entry(u32 bits, Range lengths) const {
    const auto [symbol, length] = literals_.find(bits, lengths);
    if (length == 0 || symbol > 285) return 0;
    if (symbol < 256) return (symbol << 8) | (kLiteral << 4) | length;
    if (symbol == 256) return (kEndOfBlock << 4) | length;
    if (symbol == 285) return (255 << 8) | length;
    const u32 rank = symbol - 257;
    const u32 extra = rank < 4 ? 0 : (rank / 4) - 1;
    return ((rank < 4 ? rank : (4 + (rank % 4)) << extra) << 8) | (extra << 4) | length;
  }

  [[nodiscard]] PLAIT_HD u32 distance_entry(u32 bits, Range lengths) const {
    const auto [symbol, length] = distances_.find(bits, lengths);
    if (length == 0 || symbol > 29) return 0;
    const u32 extra = symbol < 2 ? 0 : (symbol / 2) - 1;
    return ((1 + (symbol < 2 ? symbol : (2 + (symbol % 2)) << extra)) << 8) | (extra << 4) | length;
  }

  /// Lookup tables, indexed by the next bits. From its lowest bit, an entry has 4 bits of code length, 4 bits with the
  /// number of extra bits or the kind of symbol, and then the value. It is 0 for a longer code or an invalid symbol.
  std::array<u16, 1 << kLiteralBits> literal_table_;
  std::array<u32, 1 << kDistanceBits> distance_table_;
  Code<kLiterals> literals_;
  Code<kDistances> distances_;
  std::array<u8, kLiterals + kDistances> lengths_;
};

}  // namespace plait::flate
