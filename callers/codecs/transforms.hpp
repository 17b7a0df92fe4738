#pragma once
// Undoes what rANS Nx16 may do to data before it codes them: run lengths, bit packing and stripes.

#include "callers/codecs/lane_values.hpp"
#include "plait/detail/exec/executor.hpp"

namespace plait::codecs {

/// Turns uint7 numbers into words, and returns their count. One of more than three bytes becomes ~0.
template <LaneGroup Lanes>
PLAIT_HD u32 read_run_lengths(Lanes lanes, std::span<const u8> bytes, u32* lengths) {
  return each_chosen(
      lanes, bytes.size(), [&](u32 at) { return bytes[at] < 128; },
      [&](u32 rank, u32 last) {
        u32 value = bytes[last];
        for (u32 back = 1; back <= min_of(last, 3U) && bytes[last - back] >= 128; ++back)
          value = back == 3 ? ~0U : value | ((bytes[last - back] & 127U) << (7 * back));
        lengths[rank] = value;
      });
}

using RunScratch = std::array<bool, 256>;

/// `runs` lists the symbols that have runs, and then how often each of their literals is repeated. `lengths` has room
/// for a word for each of its bytes. False unless that fills the output exactly.
template <LaneGroup Lanes>
PLAIT_HD bool expand_runs(Lanes lanes, std::span<const u8> literals, std::span<const u8> runs, u32* lengths,
                          std::span<u8> out, RunScratch& has_runs) {
  const u32 symbols = runs.empty() || runs[0] == 0 ? 256 : runs[0];
  if (runs.size() <= symbols) return false;
  const u32 length_count = read_run_lengths(lanes, runs.subspan(1 + symbols), lengths);
  lanes.each(size_of(has_runs), [&](int symbol) { has_runs[symbol] = false; });
  lanes.once([&] {
    for (u32 index = 1; index <= symbols; ++index) has_runs[runs[index]] = true;
  });
  u32 lengths_used = 0;
  u32 done = 0;
  for (u32 first = 0; first < literals.size(); first += kLanes) {
    const Range active = lanes_from(first, literals.size());
    const u32 repeated = vote(lanes, active, [&](int lane) { return has_runs[literals[first + lane]]; });
    if (count_votes(repeated) > length_count - lengths_used) return false;
    PerLane<u32> counts;
    const auto is_too_long = [&](int lane) {
      counts[lane] = 1 + (has_bit(repeated, lane) ? lengths[lengths_used + votes_before(repeated, lane)] : 0);
      return counts[lane] == 0;
    };
    if (vote(lanes, active, is_too_long) != 0) return false;
    PerLane<u32> starts = counts;
    const u32 total = sum_before(starts);
    if (total > out.size() - done) return false;
    on_lanes(lanes, active, [&](int lane) {
      const u8 symbol = literals[first + lane];
      for (u32 index = 0; index < counts[lane]; ++index) out[done + starts[lane] + index] = symbol;
    });
    lengths_used += count_votes(repeated);
    done += total;
  }
  return done == out.size();
}

/// The bits that a packed symbol takes, of an alphabet of 1 to 16.
PLAIT_HD constexpr u32 packed_bits(u32 symbols) { return symbols > 4 ? 4 : min_of(2U, symbols - 1); }

/// `packed` must have enough bytes. False if it has a code without a symbol.
template <LaneGroup Lanes>
PLAIT_HD bool unpack(Lanes lanes, std::span<const u8> packed, std::span<const u8> symbols, std::span<u8> out) {
  constexpr u32 kPortion = 16;
  const u32 bits = packed_bits(symbols.size());
  u64 low_symbols = 0;
  u64 high_symbols = 0;
  for (u32 code = 0; code < symbols.size(); ++code)
    (code < 8 ? low_symbols : high_symbols) |= u64{symbols[code]} << (8 * (code % 8));
  const auto portions = static_cast<int>((out.size() + kPortion - 1) / kPortion);
  const auto highest_code = lanes.highest(portions, [&](u32 portion) {
    u64 codes = bits == 0 ? 0 : load_word(&packed[std::size_t{portion} * (kPortion / 8) * bits]);
    u32 highest = 0;
    const u32 end = min_of<u32>((portion + 1) * kPortion, out.size());
    for (u32 at = portion * kPortion; at < end; ++at) {
      const u32 code = codes & ((1U << bits) - 1);
      codes >>= bits;
      out[at] = (code < 8 ? low_symbols : high_symbols) >> (8 * (code % 8));
      highest = max_of(highest, code);
    }
    return highest;
  });
  return highest_code < symbols.size();
}

/// Stripe s has the bytes s, s + stripes, and so on.
template <LaneGroup Lanes>
PLAIT_HD void interleave(Lanes lanes, std::span<const u8> in, u32 stripes, std::span<u8> out) {
  const u32 shortest = static_cast<u32>(out.size()) / stripes;
  const u32 longer = static_cast<u32>(out.size()) % stripes;
  lanes.each(size_of(out), [&](u32 at) {
    const u32 stripe = at % stripes;
    out[at] = in[(stripe * shortest) + min_of(stripe, longer) + (at / stripes)];
  });
}

}  // namespace plait::codecs
