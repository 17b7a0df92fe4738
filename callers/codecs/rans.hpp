#pragma once
// Decodes rANS 4x8 and rANS Nx16, with a lane for each state. In a round, every state gives one symbol, and those that
// have run low then take the next bytes of the stream, in the order of their lanes.

#include "callers/codecs/rans_table.hpp"

namespace plait::codecs {

/// `kUnit` is the number of bits that a state takes at a time: 8 or 16.
template <LaneGroup Lanes, int kUnit>
class RansDecoder {
 public:
  /// `bytes` start with the states. Two more bytes may be read after them.
  PLAIT_HD RansDecoder(Lanes lanes, RansTable table, std::span<const u8> bytes)
      : lanes_(lanes),
        table_(table),
        bytes_(bytes.data()),
        size_(bytes.size()),
        slot_bits_(table.near->slot_bits),
        slot_mask_((1U << slot_bits_) - 1),
        row_bits_(table.row_bits()) {}

  /// At order 0 the states take turns. At order 1 each fills an equal part, and the last one also the remainder.
  PLAIT_HD bool run(int order, int ways, std::span<u8> out) {
    const Range all{0, ways};
    const u32 rounds = static_cast<u32>(out.size()) / ways;
    const u32 remainder = static_cast<u32>(out.size()) % ways;
    used_ = 4 * ways;
    if (used_ > size_) return false;
    out_ = out.data();
    stride_ = order == 0 ? ways : 1;
    const auto starts_low = [&](int lane) {
      State& state = states_[lane];
      state.value = ByteReader({bytes_ + (std::size_t{4} * lane), 4}).word();
      state.context = table_.near->contexts[0];
      state.at = order == 0 ? lane : lane * rounds;
      return state.value < kLow;
    };
    if (vote(lanes_, all, starts_low) != 0 || !decode(all, rounds)) return false;
    const Range last = order == 0 ? Range{0, static_cast<int>(remainder)} : Range{ways - 1, ways};
    return decode(last, order == 0 ? 1 : remainder) &&
           vote(lanes_, all, [&](int lane) { return states_[lane].lost_rounds > 0; }) == 0;
  }

 private:
  static constexpr u32 kLow = kUnit == 8 ? 1U << 23 : 1U << 15;

  struct State {
    u32 value;
    u32 if_repeated;  ///< the next value, if the symbol comes again
    RansContext context;
    u32 at;  ///< in the output
    u32 symbol;
    u32 lost_rounds;  ///< in which it was in a slot that no symbol owns
  };

  [[nodiscard]] PLAIT_HD u32 slot_of(const State& state) const { return state.value & slot_mask_; }

  PLAIT_HD void emit(State& state) const {
    out_[state.at] = state.symbol;
    state.at += stride_;
  }

  /// Binned qualities mostly repeat. A round in which all states repeat their symbols and need no bytes loads nothing.
  PLAIT_HD bool decode(Range active, u32 rounds) {
    const auto needs_memory = [&](int lane) {
      State& state = states_[lane];
      const u32 offset = slot_of(state) - state.context.repeat_first;
      state.if_repeated = (state.context.repeat_count * (state.value >> slot_bits_)) + offset;
      return offset >= state.context.repeat_count || state.if_repeated < kLow;
    };
    for (; rounds > 0; --rounds) {
      if (vote_on_registers(lanes_, active, needs_memory) == 0) {
        on_lanes(lanes_, active, [&](int lane) {
          states_[lane].value = states_[lane].if_repeated;
          emit(states_[lane]);
        });
      } else {
        on_lanes(lanes_, active, [&](int lane) { look_up(states_[lane]); });
        if (!refill(active)) return false;
      }
    }
    return true;
  }

  PLAIT_HD void look_up(State& state) const {
    const u32 slot = slot_of(state);
    u32 index = table_.near->buckets[(state.context.row << row_bits_) | (slot >> (slot_bits_ - row_bits_))];
    RansEntry entry = table_.entry(index);
    while (slot > entry.last()) entry = table_.entry(++index);
    state.lost_rounds += index >= state.context.end ? 1 : 0;
    state.symbol = entry.symbol();
    state.context = table_.near->contexts[state.symbol];
    state.value = ((entry.last() + 1 - entry.first()) * (state.value >> slot_bits_)) + slot - entry.first();
    emit(state);
  }

  /// A symbol takes at most 12 bits from a state, so two bytes always bring it back to kLow.
  PLAIT_HD bool refill(Range active) {
    const auto lanes_under = [&](u32 limit) {
      return vote_on_registers(lanes_, active, [&](int lane) { return states_[lane].value < limit; });
    };
    const u32 low = lanes_under(kLow);
    const u32 very_low = kUnit == 16 ? low : lanes_under(kLow >> 8);
    const u32 first = used_;
    used_ += count_votes(low) + count_votes(very_low);
    if (low == 0 || used_ > size_) return low == 0;
    on_lanes(lanes_, active, [&](int lane) {
      u32& value = states_[lane].value;
      const u8* next = bytes_ + (first + votes_before(low, lane) + votes_before(very_low, lane));
      const u32 pair = kUnit == 16 ? (u32{next[1]} << 8) | next[0] : (u32{next[0]} << 8) | next[1];
      const u32 bits = (has_bit(low, lane) ? 8 : 0) + (has_bit(very_low, lane) ? 8 : 0);
      value = (value << bits) | (pair >> (16 - bits));
    });
    return true;
  }

  Lanes lanes_;
  RansTable table_;
  const u8* bytes_;
  u32 size_;
  u32 slot_bits_;
  u32 slot_mask_;
  u32 row_bits_;
  u32 used_ = 0;
  u8* out_ = nullptr;
  u32 stride_ = 1;
  PerLane<State> states_;
};

/// Runs a kRans4x8 or kRansNx16 step. False if the stream is invalid.
template <LaneGroup Lanes>
PLAIT_HD bool decode_rans(Lanes lanes, const Step& step, std::span<const u8> in, std::span<u8> work,
                          RansScratch& scratch) {
  const RansTable table{
      &scratch, {reinterpret_cast<RansEntry*>(work.data() + step.spare.first), step.spare.count / sizeof(RansEntry)}};
  const bool has_table = step.extra.count == 0;
  const u32 used = read_table(lanes, step, has_table ? in : std::span<const u8>(step.extra.of(work)), table);
  if (used == 0) return false;
  if (has_table) in = in.subspan(used);
  return step.kind == Step::kRans4x8
             ? RansDecoder<Lanes, 8>(lanes, table, in).run(step.order, step.ways, step.out.of(work))
             : RansDecoder<Lanes, 16>(lanes, table, in).run(step.order, step.ways, step.out.of(work));
}

}  // namespace plait::codecs
