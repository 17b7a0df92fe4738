#pragma once
// Runs the steps of each block on a group of lanes. On any input they terminate, and stay within their own arrays.

#include "callers/codecs/names.hpp"
#include "callers/codecs/rans.hpp"
#include "callers/codecs/transforms.hpp"
#include "callers/flate/inflate.hpp"

namespace plait::codecs {

union StepScratch {
  RansScratch rans;
  flate::InflateScratch inflate;
  NameScratch names;
  RunScratch runs;
};

/// Only a number tells where the next begins, so this runs on one lane. A number that is cut short is not counted.
PLAIT_HD inline bool read_numbers(std::span<const u8> bytes, bool as_sums, u32* out) {
  u32 count = 0;
  u32 sum = 0;
  for (ByteReader in(bytes); in.left() > 0;) {
    const auto value = static_cast<u32>(in.itf8());
    if (!in.ok()) break;
    if (as_sums && value > ~sum) return false;
    sum += value;
    out[++count] = as_sums ? sum : value;
  }
  out[0] = count;
  return true;
}

template <LaneGroup Lanes>
PLAIT_HD void find_stops(Lanes lanes, std::span<const u8> bytes, u8 stop, std::span<u32> out) {
  const u32 room = out.size() - 1;
  const u32 count = each_chosen(
      lanes, bytes.size(), [&](u32 at) { return bytes[at] == stop; },
      [&](u32 rank, u32 at) {
        if (rank < room) out[rank + 1] = at;
      });
  lanes.once([&] { out[0] = min_of(count, room); });
}

/// All lanes get the same answer.
template <LaneGroup Lanes>
PLAIT_HD bool run_step(Lanes lanes, const Step& step, std::span<const u8> bytes, std::span<u8> work,
                       const flate::CrcTables& tables, StepScratch& scratch) {
  const std::span<const u8> in = step.in.of(step.kind <= Step::kNames ? bytes : std::span<const u8>(work));
  const std::span<u8> out = step.out.of(work);
  const auto words = [&](Extent place) {
    return std::span(reinterpret_cast<u32*>(work.data() + place.first), place.count / sizeof(u32));
  };
  switch (step.kind) {
    case Step::kCopy:
      lanes.each(size_of(out), [&](int at) { out[at] = in[at]; });
      return true;
    case Step::kInflate:
      return flate::inflate(lanes, in, out, step.value, tables, scratch.inflate);
    case Step::kRans4x8:
    case Step::kRansNx16:
      return decode_rans(lanes, step, in, work, scratch.rans);
    case Step::kNames:
      return NameDecoder(lanes, step, work).run(reinterpret_cast<const NameStreams*>(in.data()), out, scratch.names);
    case Step::kRuns:
      return expand_runs(lanes, in, step.extra.of(work), words(step.spare).data(), out, scratch.runs);
    case Step::kUnpack:
      return unpack(lanes, in, step.extra.of(work), out);
    case Step::kInterleave:
      interleave(lanes, in, step.value, out);
      return true;
    case Step::kNumbers:
    case Step::kSums:
      return lanes.once([&] { return read_numbers(in, step.kind == Step::kSums, words(step.out).data()) ? 1 : 0; }) ==
             1;
    case Step::kStops:
      find_stops(lanes, in, step.value, words(step.out));
      return true;
  }
  return false;
}

/// False if the block is invalid.
template <LaneGroup Lanes>
PLAIT_HD bool run_block(Lanes lanes, std::span<const Step> steps, std::span<const u8> bytes, std::span<u8> work,
                        const flate::CrcTables& tables, StepScratch& scratch) {
  // A copy, since the lanes' writes could otherwise be to the step, and it would be loaded again after each.
  for (const Step step : steps) {
    if (!run_step(lanes, step, bytes, work, tables, scratch)) return false;
    barrier(lanes);
  }
  return true;
}

/// `plan` is in the executor's memory. Returns the work array, in scratch, and counts invalid blocks in `faults`.
template <StepExecutor Executor>
std::span<const u8> run_blocks(Executor& executor, const BlockSteps& plan, u32* faults) {
  using Lanes = Executor::Lanes;
  const flate::CrcTables* tables = executor.upload_scratch(std::span(&flate::crc_tables(), 1)).data();
  const std::span<u8> work = executor.template scratch<u8>(plan.work_bytes);
  executor.template each_group<StepScratch>(
      plan.blocks.size(), [=] PLAIT_STEP(u32 index, Lanes lanes, StepScratch & scratch) {
        if (!run_block(lanes, plan.blocks[index].of(plan.steps), plan.bytes, work, *tables, scratch))
          atomic_add(*faults, 1);
      });
  return work;
}

}  // namespace plait::codecs
