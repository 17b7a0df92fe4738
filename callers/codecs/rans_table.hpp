#pragma once
// The frequencies of a rANS stream (CRAM codecs specification, sections 2 and 3), arranged for decoding. The low bits
// of a state are its slot, and in each context every symbol owns a range of the slots.

#include "callers/codecs/byte_reader.hpp"
#include "callers/codecs/lane_values.hpp"
#include "callers/codecs/step.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::codecs {

/// A symbol with its first and last slot.
struct RansEntry {
  u32 bits;

  [[nodiscard]] PLAIT_HD u8 symbol() const { return bits & 255; }
  [[nodiscard]] PLAIT_HD u32 first() const { return (bits >> 8) & 4095; }
  [[nodiscard]] PLAIT_HD u32 last() const { return bits >> 20; }
};

/// What may follow a symbol. It is all zeros if nothing may.
struct alignas(8) RansContext {
  /// The slots of the same symbol again.
  u16 repeat_first;
  u16 repeat_count;
  u16 row;
  u16 end;  ///< of the row's entries, but for one that fills the slots which no symbol owns
};

struct RansScratch {
  static constexpr int kBucketBits = 11;

  std::array<RansContext, 256> contexts;
  /// Row by row, and by slot within a row.
  std::array<RansEntry, kNearEntries> entries;
  /// Each row's slots are cut into equal buckets. This has the entry of each one's first slot.
  std::array<u16, 1 << kBucketBits> buckets;
  std::array<u16, 257> row_starts;
  std::array<u8, 256> alphabet;
  u32 rows;
  u32 slot_bits;
};

struct RansTable {
  RansScratch* near;
  std::span<RansEntry> far;  ///< the entries from kNearEntries on

  [[nodiscard]] PLAIT_HD RansEntry& entry(u32 index) const {
    return *(index < kNearEntries ? &near->entries[index] : &far[index - kNearEntries]);
  }

  /// A row has two to the power of this many buckets.
  [[nodiscard]] PLAIT_HD u32 row_bits() const {
    u32 bits = 9;
    while (near->rows << bits > near->buckets.size()) --bits;
    return bits;
  }
};

/// Ascending symbols, which end with a zero. After two in a row comes the count of those that follow on.
class SymbolList {
 public:
  /// Returns false at the end of the list, or if it is not `ok`.
  PLAIT_HD bool next(ByteReader& in) {
    const int before = symbol_;
    if (following_ > 0) {
      --following_;
      ++symbol_;
    } else {
      symbol_ = in.byte();
      if (before >= 0 && symbol_ == 0) return false;
      if (before >= 0 && symbol_ == before + 1) following_ = in.byte();
    }
    ok_ = symbol_ > before && symbol_ < 256;
    return ok_;
  }

  [[nodiscard]] PLAIT_HD u8 symbol() const { return symbol_; }
  [[nodiscard]] PLAIT_HD bool ok() const { return ok_; }

 private:
  int symbol_ = -1;
  int following_ = 0;
  bool ok_ = true;
};

/// Fills a table's entries and contexts, on one lane. The contexts must be zeros.
class FrequencyReader {
 public:
  PLAIT_HD FrequencyReader(std::span<const u8> bytes, RansTable table) : in_(bytes), table_(table) {}

  /// Returns the number of bytes that the frequencies take, or 0 if they are invalid.
  PLAIT_HD int read(const Step& step) {
    order_ = step.order;
    table_.near->rows = 0;
    table_.near->row_starts[0] = 0;
    // The host has checked this field of rANS Nx16.
    table_.near->slot_bits = step.kind == Step::kRansNx16 && order_ == 1 ? step.value : 12;
    const bool valid = step.kind == Step::kRans4x8 ? read_4x8() : read_nx16();
    return valid && in_.ok() ? static_cast<int>(in_.used()) : 0;
  }

 private:
  PLAIT_HD bool read_4x8() {
    if (order_ == 0) return read_4x8_row(0);
    SymbolList contexts;
    while (contexts.next(in_)) {
      if (!read_4x8_row(contexts.symbol())) return false;
    }
    return contexts.ok();
  }

  PLAIT_HD bool read_4x8_row(u8 context) {
    SymbolList symbols;
    while (symbols.next(in_)) {
      const u32 first = in_.byte();
      if (!add(context, symbols.symbol(), first < 128 ? first : ((first & 127) << 8) | in_.byte())) return false;
    }
    // This codec's writers may leave the last slot empty.
    return symbols.ok() && filled_ >= slots() - 1 && end_row(context);
  }

  PLAIT_HD bool read_nx16() {
    SymbolList symbols;
    int count = 0;
    while (symbols.next(in_)) table_.near->alphabet[count++] = symbols.symbol();
    bool valid = symbols.ok();
    for (int row = 0; valid && row < (order_ == 0 ? 1 : count); ++row)
      valid = read_nx16_row(table_.near->alphabet[row], count);
    return valid;
  }

  /// At order 1, a frequency of zero is followed by the count of further zeros.
  template <class Take>
  PLAIT_HD void each_frequency(ByteReader& in, int count, Take take) const {
    for (int index = 0; index < count; ++index) {
      const u32 frequency = in.uint7();
      if (frequency > 0) take(table_.near->alphabet[index], frequency);
      if (frequency == 0 && order_ == 1) index += in.byte();
    }
  }

  /// The stored frequencies add up to a power of two, and are scaled up to fill the slots.
  PLAIT_HD bool read_nx16_row(u8 context, int count) {
    ByteReader again = in_;
    u64 total = 0;
    each_frequency(in_, count, [&](u8 /*symbol*/, u32 frequency) { total += frequency; });
    if (total == 0 || total > slots()) return total == 0;
    const u32 scale = slots() / static_cast<u32>(total);
    bool valid = true;
    each_frequency(again, count,
                   [&](u8 symbol, u32 frequency) { valid = valid && add(context, symbol, frequency * scale); });
    return valid && filled_ == slots() && end_row(context);
  }

  PLAIT_HD bool add(u8 context, u8 symbol, u32 frequency) {
    if (order_ == 0 || symbol == context) {
      table_.near->contexts[symbol].repeat_first = filled_;
      table_.near->contexts[symbol].repeat_count = frequency;
    }
    return add_entry(symbol, frequency);
  }

  PLAIT_HD bool add_entry(u8 symbol, u32 frequency) {
    if (frequency == 0 || frequency > slots() - filled_ || entries_ >= kNearEntries + table_.far.size()) return false;
    table_.entry(entries_++) = {((filled_ + frequency - 1) << 20) | (filled_ << 8) | symbol};
    filled_ += frequency;
    return true;
  }

  /// At order 0, the row serves all contexts. Its entries then cover all slots, so that a search ends within it.
  PLAIT_HD bool end_row(u8 context) {
    RansScratch& near = *table_.near;
    const Range served = order_ == 0 ? Range{0, 256} : Range{context, context + 1};
    for (int symbol = served.begin; symbol < served.end; ++symbol) {
      near.contexts[symbol].row = near.rows;
      near.contexts[symbol].end = entries_;
    }
    if (filled_ < slots() && !add_entry(0, slots() - filled_)) return false;
    near.row_starts[++near.rows] = entries_;
    filled_ = 0;
    return true;
  }

  [[nodiscard]] PLAIT_HD u32 slots() const { return 1U << table_.near->slot_bits; }

  ByteReader in_;
  RansTable table_;
  int order_ = 0;
  u32 entries_ = 0;
  u32 filled_ = 0;
};

/// Returns the number of bytes that the frequencies take, or 0 if they are invalid.
template <LaneGroup Lanes>
PLAIT_HD u32 read_table(Lanes lanes, const Step& step, std::span<const u8> bytes, RansTable table) {
  RansScratch& near = *table.near;
  lanes.each(size_of(near.contexts), [&](int symbol) { near.contexts[symbol] = {}; });
  const int used = lanes.once([&] { return FrequencyReader(bytes, table).read(step); });
  if (used == 0 || near.rows == 0) return 0;
  const u32 bits = table.row_bits();
  lanes.each(static_cast<int>(near.rows << bits), [&](u32 bucket) {
    const u32 row = bucket >> bits;
    const u32 slot = (bucket - (row << bits)) << (near.slot_bits - bits);
    const Extent entries{near.row_starts[row], static_cast<u32>(near.row_starts[row + 1] - near.row_starts[row])};
    near.buckets[bucket] = partition_point(entries, [&](u32 index) { return table.entry(index).last() < slot; });
  });
  return used;
}

}  // namespace plait::codecs
