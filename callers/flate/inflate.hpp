#pragma once
// Inflates one DEFLATE stream (RFC 1951) on a group of lanes (plait/detail/exec/lanes.hpp). On any input it terminates
// and stays within its two arrays.
//
// Only a token tells where the next begins, but a decoder that starts at a wrong bit soon falls into step with the true
// tokens. So each lane decodes its own stretch of bits from a guess, and then again from where the stretch before it
// ended, until all agree. The tokens of such a round are then turned into text, a lane to a byte.

#include "callers/flate/huffman.hpp"

namespace plait::flate {

/// What one lane found in its stretch of bits.
struct TokenStretch {
  enum Stop : u8 { kNone, kFull, kEndOfBlock, kInvalid };

  u16 begin;  ///< the bit of its first token, in the round's input
  u16 end;    ///< the bit after its last
  u16 tokens;
  u16 bytes;  ///< of text
  Stop stop;  ///< why it ends before the next stretch
};

struct InflateScratch {
  static constexpr int kMaxLanes = 32;
  /// It is odd, so that the lanes start in different banks of a GPU's shared memory.
  static constexpr int kStretchWords = 17;
  /// The limits of a round. Any one stretch is within them.
  static constexpr u32 kRoundTokens = 1792;
  static constexpr u32 kRoundBytes = 16384;
  static constexpr u32 kLongestMatch = 258;
  static constexpr u16 kLiteral = 0x8000;

  BlockCodes codes;
  std::array<u32, (kMaxLanes * kStretchWords) + 2> input;
  std::array<TokenStretch, kMaxLanes> stretches;
  std::array<u16, kMaxLanes> next_begins;
  std::array<u16, kRoundTokens> tokens;      ///< kLiteral plus the byte, or a match's distance less one
  std::array<u32, kRoundBytes / 32> starts;  ///< a bit for each byte of text, set where a token starts
  std::array<u16, kRoundBytes / 32> ranks;   ///< by word of `starts`, the tokens that start before it
  std::array<u16, kMaxLanes> sums;
  std::array<u32, kCrcRowWords> remainders;
};

template <LaneGroup Lanes>
class Inflater {
 public:
  PLAIT_HD Inflater(Lanes lanes, std::span<const u8> bytes, std::span<u8> data, InflateScratch& scratch)
      : lanes_(lanes), bytes_(bytes), in_(bytes), out_(data.data()), size_(data.size()), scratch_(&scratch) {}

  /// Returns whether the stream is valid and fills the output exactly.
  PLAIT_HD bool run() {
    // Bits are counted in an int.
    if (bytes_.size() >= 1 << 27) return false;
    for (bool last = false; !last;) {
      in_.refill();
      last = in_.take(1) == 1;
      const u32 kind = in_.take(2);
      const bool valid =
          kind == 0 ? copy_stored() : kind < 3 && scratch_->codes.read(lanes_, in_, kind == 1) && decode();
      if (!valid || in_.used() > size_of(bytes_)) return false;
    }
    return done_ == size_;
  }

 private:
  static constexpr int kLanes = Lanes::kWidth;
  static_assert(kLanes <= InflateScratch::kMaxLanes);
  static constexpr int kBatchWords = 4;
  static constexpr u32 kStretchBits = 32 * InflateScratch::kStretchWords;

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

  /// Decodes a block. Each round writes at least one byte or returns, so the loop terminates.
  PLAIT_HD bool decode() {
    for (int bit = in_.bit();;) {
      const int first_word = bit / 32;
      lanes_.each((kLanes * InflateScratch::kStretchWords) + 2,
                  [&](int index) { scratch_->input[index] = in_.word(first_word + index); });
      const int agreed = find_stretches(bit % 32);
      int count = 0;
      u32 bytes = 0;
      for (u32 tokens = 0; count < agreed; bytes += scratch_->stretches[count++].bytes) {
        tokens += scratch_->stretches[count].tokens;
        if (tokens > InflateScratch::kRoundTokens ||
            bytes + scratch_->stretches[count].bytes > InflateScratch::kRoundBytes)
          break;
      }
      const TokenStretch last = scratch_->stretches[count - 1];
      if (last.stop == TokenStretch::kInvalid || bytes > size_ - done_ || !list_tokens(count, bytes)) return false;
      write_text(bytes);
      bit = (32 * first_word) + last.end;
      // Past its end, the stream reads as zeros. `bit` also counts up to three bytes before its start.
      if (bit > 8 * (size_of(bytes_) + 3)) return false;
      if (last.stop != TokenStretch::kEndOfBlock) continue;
      in_.seek_bit(bit);
      return true;
    }
  }

  /// Counts the tokens that start from `begin` on in the lane's stretch.
  [[nodiscard]] PLAIT_HD TokenStretch count_tokens(int lane, u32 begin) const {
    u32 bit = begin;
    u32 tokens = 0;
    u32 bytes = 0;
    TokenStretch::Stop stop = TokenStretch::kNone;
    while (bit < (lane + 1) * kStretchBits && stop == TokenStretch::kNone) {
      const Token token = scratch_->codes.token_at(scratch_->input.data(), bit);
      bit += token.bits;
      bytes += token.length;
      tokens += token.length > 0 ? 1 : 0;
      if (bytes > InflateScratch::kRoundBytes - InflateScratch::kLongestMatch) stop = TokenStretch::kFull;
      if (token.length == 0) stop = token.bits == 0 ? TokenStretch::kInvalid : TokenStretch::kEndOfBlock;
    }
    return {static_cast<u16>(begin), static_cast<u16>(bit), static_cast<u16>(tokens), static_cast<u16>(bytes), stop};
  }

  /// Returns how many stretches follow each other from `first_bit`. Each pass settles at least one more.
  PLAIT_HD int find_stretches(u32 first_bit) {
    auto& stretches = scratch_->stretches;
    lanes_.each(kLanes, [&](int lane) { scratch_->next_begins[lane] = lane == 0 ? first_bit : lane * kStretchBits; });
    for (bool is_first = true;; is_first = false) {
      lanes_.each(kLanes, [&](int lane) {
        const u32 begin = scratch_->next_begins[lane];
        if (is_first || begin != stretches[lane].begin) stretches[lane] = count_tokens(lane, begin);
      });
      const auto from_break = [&](int lane) {
        if (lane + 1 == kLanes || stretches[lane].stop != TokenStretch::kNone) return kLanes - lane;
        scratch_->next_begins[lane + 1] = stretches[lane].end;
        return stretches[lane].end == stretches[lane + 1].begin ? 0 : kLanes - lane;
      };
      const int last = kLanes - static_cast<int>(lanes_.highest(kLanes, from_break));
      if (last + 1 == kLanes || stretches[last].stop != TokenStretch::kNone) return last + 1;
    }
  }

  /// Fills `tokens`, `starts` and `ranks` from the first `count` stretches. False if a match starts before the text.
  PLAIT_HD bool list_tokens(int count, u32 bytes) {
    const int words = min_of((static_cast<int>(bytes) / 32) + kBatchWords, size_of(scratch_->starts));
    lanes_.each(words, [&](int word) { scratch_->starts[word] = 0; });
    const auto list = [&](int lane) {
      u32 index = 0;
      u32 at = 0;
      for (int before = 0; before < lane; ++before) {
        index += scratch_->stretches[before].tokens;
        at += scratch_->stretches[before].bytes;
      }
      u32 faults = 0;
      const TokenStretch own = scratch_->stretches[lane];
      for (u32 bit = own.begin, end = index + own.tokens; index < end; ++index) {
        const Token token = scratch_->codes.token_at(scratch_->input.data(), bit);
        faults += token.distance > done_ + at ? 1 : 0;
        scratch_->tokens[index] = token.distance == 0 ? InflateScratch::kLiteral + token.literal : token.distance - 1;
        Lanes::add(scratch_->starts[at / 32], 1U << (at % 32));
        bit += token.bits;
        at += token.length;
      }
      return faults;
    };
    if (lanes_.highest(count, list) > 0) return false;
    rank_starts(words);
    return true;
  }

  PLAIT_HD void rank_starts(int words) {
    const int each = (words + kLanes - 1) / kLanes;
    const auto words_of = [&](int lane) { return Range{lane * each, min_of(words, (lane + 1) * each)}; };
    lanes_.each(kLanes, [&](int lane) {
      int sum = 0;
      for (int word = words_of(lane).begin; word < words_of(lane).end; ++word)
        sum += count_bits(scratch_->starts[word]);
      scratch_->sums[lane] = sum;
    });
    lanes_.each(kLanes, [&](int lane) {
      int rank = 0;
      for (int before = 0; before < lane; ++before) rank += scratch_->sums[before];
      for (int word = words_of(lane).begin; word < words_of(lane).end; ++word) {
        scratch_->ranks[word] = rank;
        rank += count_bits(scratch_->starts[word]);
      }
    });
  }

  /// Where the byte at `place` of the batch that starts at `word` comes from: a place before the batch, which is
  /// negative, or else a literal token.
  [[nodiscard]] PLAIT_HD int source_of(u32 word, u32 place) const {
    while (true) {
      const u32 started = scratch_->starts[word + (place / 32)] << (31 - (place % 32));
      const u32 token = scratch_->tokens[scratch_->ranks[word + (place / 32)] + count_bits(started) - 1];
      if (token >= InflateScratch::kLiteral) return static_cast<int>(token);
      if (token >= place) return static_cast<int>(place - 1 - token);
      // All of a run copies the byte before it.
      place -= 1 + (token == 0 ? min_of<u32>(place % 32, leading_zeros(started)) : token);
      if (place == ~0U) return -1;
    }
  }

  /// A lane takes several bytes of a batch, so that it waits for their sources together.
  PLAIT_HD void write_text(u32 bytes) {
    for (u32 first = 0; first < bytes; first += 32 * kBatchWords) {
      u8* batch = out_ + done_ + first;
      lanes_.each(32, [&](u32 index) {
        const u32 lane = index % 32;
        std::array<int, kBatchWords> values{};
        for (u32 word = 0; word < kBatchWords; ++word) values[word] = source_of(first / 32, lane + (32 * word));
        for (int& value : values) value = value < 0 ? batch[value] : value;
        for (u32 word = 0; word < kBatchWords; ++word) {
          if (lane + (32 * word) < bytes - first) batch[lane + (32 * word)] = values[word];
        }
      });
    }
    done_ += bytes;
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

}  // namespace plait::flate
