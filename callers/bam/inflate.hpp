#pragma once
// Inflates one DEFLATE stream (RFC 1951) on a group of lanes (plait/detail/exec/lanes.hpp). All lanes decode the same
// bits, and share the copying. On any input it terminates and stays within its two arrays. The numbers of symbols and
// bits below are those of the RFC's sections 3.2.5 to 3.2.7.

#include "callers/bam/crc.hpp"

namespace plait::bam {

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

  PLAIT_HD void seek(int byte) {
    byte += skipped_;
    next_ = byte & ~3;
    ahead_ = word_at(next_);
    bits_ = 0;
    count_ = 0;
    refill();
    drop(8 * (byte & 3));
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
  std::array<u16, kMaxCodeLength + 1> counts;  ///< by length
  std::array<u16, kMaxCodeLength + 1> places;
  std::array<u16, kSymbols> sorted;

  /// False if the code is over-subscribed.
  PLAIT_HD bool make(const u8* lengths, int symbols) {
    for (u16& count : counts) count = 0;
    for (int symbol = 0; symbol < symbols; ++symbol) ++counts[lengths[symbol]];
    int left = 1;
    for (int length = 1, place = 0; length <= kMaxCodeLength; place += counts[length++]) {
      places[length] = place;
      left = (2 * left) - counts[length];
      if (left < 0) return false;
    }
    for (int symbol = 0; symbol < symbols; ++symbol) {
      if (lengths[symbol] > 0) sorted[places[lengths[symbol]]++] = symbol;
    }
    return true;
  }

  struct Found {
    u32 symbol;
    u32 length;  ///< 0 if `bits` start with no code of up to `longest`
  };

  [[nodiscard]] PLAIT_HD Found find(u32 bits, u32 longest) const {
    u32 rank = 0;
    u32 shorter = 0;
    for (u32 length = 1; length <= longest; ++length, bits >>= 1) {
      rank = (2 * rank) + (bits & 1);
      if (rank < counts[length]) return {sorted[shorter + rank], length};
      rank -= counts[length];
      shorter += counts[length];
    }
    return {0, 0};
  }
};

struct InflateScratch {
  static constexpr int kLiteralBits = 10;
  static constexpr int kDistanceBits = 8;
  static constexpr int kLiterals = 288;
  static constexpr int kDistances = 32;

  /// Lookup tables, indexed by the next bits. From its lowest bit, an entry has 4 bits of code length (0 for a longer
  /// code), 4 bits with the number of extra bits or the kind of symbol, and then the value.
  std::array<u16, 1 << kLiteralBits> literal_table;
  std::array<u32, 1 << kDistanceBits> distance_table;
  Code<kLiterals> literals;
  Code<kDistances> distances;
  std::array<u8, kLiterals + kDistances> lengths;
  std::array<u32, kCrcRowWords> remainders;
};

template <LaneGroup Lanes>
class Inflater {
 public:
  PLAIT_HD Inflater(Lanes lanes, std::span<const u8> bytes, std::span<u8> data, InflateScratch& scratch)
      : lanes_(lanes), bytes_(bytes), in_(bytes), out_(data.data()), size_(data.size()), scratch_(&scratch) {}

  /// Returns whether the stream is valid and fills the output exactly.
  PLAIT_HD bool run() {
    for (bool last = false; !last;) {
      in_.refill();
      last = in_.take(1) == 1;
      const u32 kind = in_.take(2);
      const bool valid = kind == 0 ? copy_stored() : kind < 3 && read_codes(kind == 1) && decode();
      if (!valid || in_.used() > size_of(bytes_)) return false;
    }
    return done_ == size_;
  }

 private:
  static constexpr u32 kLiteral = 8 << 4;
  static constexpr u32 kEndOfBlock = 9 << 4;
  static constexpr u32 kKindBits = 15 << 4;

  PLAIT_HD bool copy_stored() {
    in_.seek(in_.used());
    in_.refill();
    const u32 length = in_.take(16);
    if (in_.take(16) != (length ^ 0xffff)) return false;
    const int first = in_.used();
    if (first + length > bytes_.size() || length > size_ - done_) return false;
    lanes_.each(static_cast<int>(length), [&](int i) { out_[done_ + i] = bytes_[first + i]; });
    done_ += length;
    in_.seek(first + static_cast<int>(length));
    return true;
  }

  PLAIT_HD bool read_codes(bool fixed) {
    int literals = InflateScratch::kLiterals;
    int distances = InflateScratch::kDistances;
    if (fixed) {
      lanes_.each(literals + distances, [&](int symbol) {
        const int literal_length =
            8 + (symbol >= 144 && symbol < 256 ? 1 : 0) - (symbol >= 256 && symbol < 280 ? 1 : 0);
        scratch_->lengths[symbol] = symbol < InflateScratch::kLiterals ? literal_length : 5;
      });
    } else {
      literals = 257 + static_cast<int>(in_.take(5));
      distances = 1 + static_cast<int>(in_.take(5));
      if (!read_lengths(literals + distances)) return false;
    }
    const u8* lengths = scratch_->lengths.data();
    const auto make = [&] {
      return scratch_->literals.make(lengths, literals) && scratch_->distances.make(lengths + literals, distances) ? 1
                                                                                                                   : 0;
    };
    if (lanes_.once(make) == 0) return false;
    lanes_.each(size_of(scratch_->literal_table),
                [&](int bits) { scratch_->literal_table[bits] = literal_entry(bits, InflateScratch::kLiteralBits); });
    lanes_.each(size_of(scratch_->distance_table), [&](int bits) {
      scratch_->distance_table[bits] = distance_entry(bits, InflateScratch::kDistanceBits);
    });
    return true;
  }

  /// The code lengths are Huffman-coded too. That code is stored temporarily in `distances`.
  PLAIT_HD bool read_lengths(int count) {
    constexpr int kSymbols = 19;
    u8* lengths = scratch_->lengths.data();
    const u32 stored = 4 + in_.take(4);
    for (u32 index = 0; index < kSymbols; ++index) {
      in_.refill();
      const u8 length = index < stored ? in_.take(3) : 0;
      lanes_.once(
          [&] { lengths[static_cast<u8>("\20\21\22\0\10\7\11\6\12\5\13\4\14\3\15\2\16\1\17"[index])] = length; });
    }
    if (lanes_.once([&] { return scratch_->distances.make(lengths, kSymbols) ? 1 : 0; }) == 0) return false;
    u32 value = 0;
    for (int done = 0; done < count;) {
      in_.refill();
      const auto [symbol, length] = scratch_->distances.find(in_.peek(), 7);
      if (length == 0 || (symbol == 16 && done == 0)) return false;
      in_.drop(length);
      int times = 1;
      if (symbol >= 16) times = static_cast<int>(symbol == 18 ? 11 + in_.take(7) : 3 + in_.take(symbol - 14));
      if (symbol != 16) value = symbol < 16 ? symbol : 0;
      if (done + times > count) return false;
      lanes_.each(times, [&](int i) { lengths[done + i] = value; });
      done += times;
    }
    return true;
  }

  /// For a match, the value is its base length minus 3. An invalid symbol gives 0.
  [[nodiscard]] PLAIT_HD u32 literal_entry(u32 bits, u32 longest) const {
    const auto [symbol, length] = scratch_->literals.find(bits, longest);
    if (length == 0 || symbol > 285) return 0;
    if (symbol < 256) return (symbol << 8) | kLiteral | length;
    if (symbol == 256) return kEndOfBlock | length;
    if (symbol == 285) return (255 << 8) | length;
    const u32 rank = symbol - 257;
    const u32 extra = rank < 4 ? 0 : (rank / 4) - 1;
    return ((rank < 4 ? rank : (4 + (rank % 4)) << extra) << 8) | (extra << 4) | length;
  }

  [[nodiscard]] PLAIT_HD u32 distance_entry(u32 bits, u32 longest) const {
    const auto [symbol, length] = scratch_->distances.find(bits, longest);
    if (length == 0 || symbol > 29) return 0;
    const u32 extra = symbol < 2 ? 0 : (symbol / 2) - 1;
    return ((1 + (symbol < 2 ? symbol : (2 + (symbol % 2)) << extra)) << 8) | (extra << 4) | length;
  }

  /// Each iteration writes at least one byte or returns, so the loop terminates.
  PLAIT_HD bool decode() {
    while (true) {
      in_.refill();
      u32 entry = scratch_->literal_table[in_.peek() % scratch_->literal_table.size()];
      if (entry == 0) {
        entry = literal_entry(in_.peek(), kMaxCodeLength);
        if (entry == 0) return false;
      }
      in_.drop(entry & 15);
      const u32 kind = entry & kKindBits;
      if (kind < kLiteral) {
        if (!copy_match(3 + (entry >> 8) + in_.take(kind >> 4))) return false;
        continue;
      }
      if (kind == kEndOfBlock || done_ == size_) return kind == kEndOfBlock;
      // All lanes write the same byte, so no barrier is needed.
      out_[done_++] = entry >> 8;
    }
  }

  PLAIT_HD bool copy_match(u32 length) {
    in_.refill();
    u32 entry = scratch_->distance_table[in_.peek() % scratch_->distance_table.size()];
    if (entry == 0) entry = distance_entry(in_.peek(), kMaxCodeLength);
    in_.drop(entry & 15);
    const u32 distance = (entry >> 8) + in_.take((entry >> 4) & 15);
    if (distance - 1 >= done_ || length > size_ - done_) return false;
    u8* to = out_ + done_;
    const u8* from = to - distance;
    if (distance >= length || distance == 1) {
      const u32 moves = distance == 1 ? 0 : ~0U;
      lanes_.each(static_cast<int>(length), [&](u32 i) { to[i] = from[i & moves]; });
    } else {
      lanes_.each(static_cast<int>(length), [&](u32 i) { to[i] = from[i % distance]; });
    }
    done_ += length;
    return true;
  }

  Lanes lanes_;
  std::span<const u8> bytes_;
  BitReader in_;
  u8* out_;
  u32 size_;
  u32 done_ = 0;
  InflateScratch* scratch_;
};

/// False if the stream is damaged, or the decompressed data has the wrong length or CRC.
template <LaneGroup Lanes>
PLAIT_HD bool inflate(Lanes lanes, std::span<const u8> bytes, std::span<u8> data, u32 crc, const CrcTables& tables,
                      InflateScratch& scratch) {
  return Inflater(lanes, bytes, data, scratch).run() && crc_of(lanes, data, tables, scratch.remainders) == crc;
}

}  // namespace plait::bam
