#pragma once
// Compresses up to 64 kB to one DEFLATE block (RFC 1951) on a group of lanes. A table gives each place the last one
// with the same first bytes. Each lane then takes matches greedily in its own stretch of the text, and writes its own
// stretch of the bits. The result does not depend on the number of lanes.

#include "callers/bam/bam_request.hpp"
#include "callers/flate/crc.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::bam {

/// The symbols of the two codes, one after the other: literals, the end of the block and lengths, and then distances.
inline constexpr int kEndSymbol = 256;
inline constexpr int kFirstDistanceSymbol = 286;
inline constexpr int kDeflateSymbols = kFirstDistanceSymbol + 30;

struct DeflateScratch {
  static constexpr int kHashBits = 11;
  static constexpr int kStretches = 32;

  std::array<u32, 1 << kHashBits> latest;  ///< by hash, the last place plus one
  std::array<u32, kDeflateSymbols> counts;
  std::array<u8, kDeflateSymbols> lengths;
  std::array<u16, kDeflateSymbols> codes;
  std::array<u32, kStretches> bits;
  std::array<u32, flate::kCrcRowWords> remainders;
};

template <LaneGroup Lanes>
class Deflater {
 public:
  /// `matches` is working memory with an element for each byte of `text`, which has fewer than 2^16.
  PLAIT_HD Deflater(Lanes lanes, std::span<const u8> text, u16* matches, DeflateScratch& scratch)
      : lanes_(lanes), text_(text.data()), size_(size_of(text)), matches_(matches), scratch_(&scratch) {}

  /// Chooses the tokens and their codes, and returns the size of the stream in bits.
  PLAIT_HD u32 plan() {
    find_candidates();
    // A code needs two symbols to be complete.
    lanes_.each(kDeflateSymbols, [&](int symbol) {
      scratch_->counts[symbol] = symbol == 0 || symbol == kEndSymbol || symbol / 2 == kFirstDistanceSymbol / 2 ? 1 : 0;
    });
    lanes_.each(kStretches, [&](int stretch) {
      choose_matches(stretch);
      each_symbol(stretch, [&](Symbol symbol) { Lanes::add(scratch_->counts[symbol.index], 1); });
    });
    make_code({0, kFirstDistanceSymbol});
    make_code({kFirstDistanceSymbol, kDeflateSymbols});
    lanes_.each(kStretches, [&](int stretch) {
      u32 bits = 0;
      each_code(stretch, [&](u32 /*value*/, u32 length) { bits += length; });
      scratch_->bits[stretch] = bits;
    });
    return bits_before(kStretches);
  }

  /// `words` are zeros, as many as the planned bits need.
  PLAIT_HD void write(u32* words) const {
    lanes_.each(kStretches, [&](int stretch) {
      const u32 first = bits_before(stretch);
      u32* word = words + (first / 32);  // NOLINT(misc-const-correctness): it is written through
      u64 waiting = 0;
      u32 count = first % 32;
      each_code(stretch, [&](u32 value, u32 length) {
        waiting |= u64{value} << count;
        count += length;
        if (count < 32) return;
        Lanes::add(*word++, static_cast<u32>(waiting));
        waiting >>= 32;
        count -= 32;
      });
      if (count > 0) Lanes::add(*word, static_cast<u32>(waiting));
    });
  }

 private:
  static constexpr int kStretches = DeflateScratch::kStretches;
  static constexpr int kHashedBytes = 6;
  static constexpr int kShortestMatch = kHashedBytes;
  static constexpr int kLongestMatch = 257;
  static constexpr u32 kFurthestMatch = 32768;
  static constexpr int kLongestCode = 15;

  struct Symbol {
    u32 index;
    u32 extra = 0;
    u32 extra_bits = 0;
  };

  /// The symbol of a length or a distance. Each power of two has 2^`precision` of them.
  PLAIT_HD static Symbol symbol_of(u32 value, u32 first_symbol, u32 precision) {
    const u32 extra_bits = 31 - leading_zeros(value | (1U << precision)) - precision;
    return {first_symbol + (extra_bits << precision) + (value >> extra_bits), value & ((1U << extra_bits) - 1),
            extra_bits};
  }

  [[nodiscard]] PLAIT_HD Range places_of(int stretch) const {
    return {stretch * size_ / kStretches, (stretch + 1) * size_ / kStretches};
  }

  [[nodiscard]] PLAIT_HD u64 word_at(int place) const { return load_bytes(text_ + place, size_ - place); }

  /// Sets `matches_` to the distance of the last place with the same hash, among earlier rows of 32 places, or to 0.
  PLAIT_HD void find_candidates() {
    const auto latest = [&](int place) -> u32& {
      const u64 hashed = place + kHashedBytes <= size_ ? word_at(place) << (64 - (8 * kHashedBytes)) : 0;
      return scratch_->latest[(hashed * 0x9e3779b97f4a7c15ULL) >> (64 - DeflateScratch::kHashBits)];
    };
    lanes_.each(size_of(scratch_->latest), [&](int hash) { scratch_->latest[hash] = 0; });
    for (int first = 0; first < size_; first += 32) {
      const int count = min_of(32, size_ - first);
      lanes_.each(count, [&](int i) {
        const u32 after = latest(first + i);
        const u32 distance = first + i + 1 - after;
        matches_[first + i] = after == 0 || distance > kFurthestMatch ? 0 : distance;
      });
      lanes_.each(count, [&](int i) { Lanes::raise(latest(first + i), first + i + 1); });
    }
  }

  /// At each token, `matches_` is left with 0 for a literal, or with a match's distance and then its length.
  PLAIT_HD void choose_matches(int stretch) {
    const Range places = places_of(stretch);
    for (int place = places.begin; place < places.end;) {
      const int distance = matches_[place];
      const int most = distance == 0 ? 0 : min_of(kLongestMatch, places.end - place);
      int length = 0;
      for (u64 differs = 0; differs == 0 && length < most; length += differs == 0 ? 8 : lowest_bit(differs) / 8)
        differs = word_at(place + length) ^ word_at(place + length - distance);
      length = min_of(length, most);
      if (length < kShortestMatch) {
        matches_[place++] = 0;
      } else {
        matches_[place + 1] = length;
        place += length;
      }
    }
  }

  template <class Visit>
  PLAIT_HD void each_symbol(int stretch, Visit visit) const {
    const Range places = places_of(stretch);
    for (int place = places.begin; place < places.end;) {
      const u32 distance = matches_[place];
      const int length = distance == 0 ? 1 : matches_[place + 1];
      visit(distance == 0 ? Symbol{text_[place]} : symbol_of(length - 3, kEndSymbol + 1, 2));
      if (distance > 0) visit(symbol_of(distance - 1, kFirstDistanceSymbol, 1));
      place += length;
    }
  }

  /// Each symbol starts with Shannon's length, rounded up. That leaves some codes unused, which go one by one to the
  /// symbol that gains most by them.
  PLAIT_HD void make_code(Range symbols) {
    // Adding this to each count keeps all lengths within the limit.
    constexpr u32 kFloor = 2;
    const u32* counts = &scratch_->counts[symbols.begin];
    u8* lengths = &scratch_->lengths[symbols.begin];
    const auto share = [&](int symbol) { return lengths[symbol] == 0 ? 0 : 1 << (kLongestCode - lengths[symbol]); };
    u32 total = 0;
    for (int symbol = 0; symbol < symbols.length(); ++symbol) total += counts[symbol] + kFloor;
    lanes_.each(symbols.length(), [&](int symbol) {
      lengths[symbol] = counts[symbol] == 0 ? 0 : 32 - leading_zeros((total - 1) / (counts[symbol] + kFloor));
    });
    int unused = 1 << kLongestCode;
    for (int symbol = 0; symbol < symbols.length(); ++symbol) unused -= share(symbol);
    while (unused > 0) {
      const auto gain = [&](int symbol) {
        return share(symbol) > unused ? 0 : (u64{counts[symbol]} << (lengths[symbol] + 16)) | symbol;
      };
      const int best = static_cast<u16>(lanes_.highest(symbols.length(), gain));
      unused -= share(best);
      lanes_.once([&] { --lengths[best]; });
    }
    lanes_.each(kLongestCode, [&](int shorter) {
      u32 code = 0;
      for (int symbol = 0; symbol < symbols.length(); ++symbol) code += lengths[symbol] <= shorter ? share(symbol) : 0;
      for (int symbol = 0; symbol < symbols.length(); ++symbol) {
        if (lengths[symbol] != shorter + 1) continue;
        scratch_->codes[symbols.begin + symbol] = reverse_bits(code << (32 - kLongestCode));
        code += share(symbol);
      }
    });
  }

  /// The header gives each length in four bits.
  template <class Put>
  PLAIT_HD void put_header(Put& put) const {
    constexpr int kLengthSymbols = 19;
    constexpr u32 kLastDynamicBlock = 5;
    put(kLastDynamicBlock, 3);
    put(kFirstDistanceSymbol - 257, 5);
    put(kDeflateSymbols - kFirstDistanceSymbol - 1, 5);
    put(kLengthSymbols - 4, 4);
    // The three symbols for repeats come first, and have no code.
    for (int index = 0; index < kLengthSymbols; ++index) put(index < 3 ? 0 : 4, 3);
    for (const u8 length : scratch_->lengths) put(reverse_bits(length) >> 28, 4);
  }

  /// Calls `put(value, length)` for the stretch's part of the stream.
  template <class Put>
  PLAIT_HD void each_code(int stretch, Put put) const {
    const auto put_symbol = [&](Symbol symbol) {
      const u32 length = scratch_->lengths[symbol.index];
      put(scratch_->codes[symbol.index] | (symbol.extra << length), length + symbol.extra_bits);
    };
    if (stretch == 0) put_header(put);
    each_symbol(stretch, put_symbol);
    if (stretch + 1 == kStretches) put_symbol({kEndSymbol});
  }

  [[nodiscard]] PLAIT_HD u32 bits_before(int stretch) const {
    u32 bits = 0;
    for (int earlier = 0; earlier < stretch; ++earlier) bits += scratch_->bits[earlier];
    return bits;
  }

  Lanes lanes_;
  const u8* text_;
  int size_;
  u16* matches_;
  DeflateScratch* scratch_;
};

/// Implements TileStages::deflate. `host_text` is in host memory, and the result in the executor's scratch.
template <StepExecutor Executor>
DeflatedBlocks deflate_blocks(Executor& executor, std::span<const u8> host_text, u32 block_bytes) {
  using Lanes = Executor::Lanes;
  const std::span<const u8> text = executor.upload_scratch(host_text);
  const flate::CrcTables* tables = executor.upload_scratch(std::span(&flate::crc_tables(), 1)).data();
  const std::span<BgzfBlock> blocks =
      executor.template scratch<BgzfBlock>((text.size() + block_bytes - 1) / block_bytes);
  u16* matches = executor.template scratch<u16>(text.size()).data();
  // The first word counts those that are taken.
  u32* words = executor.zero(executor.template scratch<u32>(1 + (text.size() / sizeof(u32)))).data();
  executor.template each_group<DeflateScratch>(blocks.size(), [=] PLAIT_STEP(u32 index, Lanes lanes,
                                                                             DeflateScratch & scratch) {
    const Extent part{index * block_bytes, min_of<u32>(block_bytes, text.size() - (std::size_t{index} * block_bytes))};
    Deflater deflater(lanes, part.of(text), matches + part.first, scratch);
    const u32 bytes = (deflater.plan() + 7) / 8;
    const u32 count = bytes + 3 <= part.count ? bytes : 0;
    const u32 first = lanes.once([&] { return static_cast<int>(Lanes::add(words[0], (count + 3) / 4)); });
    if (count > 0) deflater.write(words + 1 + first);
    const u32 crc = flate::crc_of(lanes, part.of(text), *tables, scratch.remainders);
    lanes.once([&] { blocks[index] = {{4 * first, count}, part, crc}; });
  });
  return {blocks, {reinterpret_cast<const u8*>(words + 1), sizeof(u32) * value_of(executor, words[0])}};
}

}  // namespace plait::bam
