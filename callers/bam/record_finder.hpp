#pragma once
// Finds the records of decompressed BAM data in parallel, although only a record tells where the next begins. Each
// stripe of the data guesses its first record and walks on from there. A guess is right if the previous stripe ended on
// it; otherwise the stripe is walked again from there. Records may therefore straddle BGZF blocks.

#include <optional>

#include "callers/bam/bam_request.hpp"
#include "callers/bam/record.hpp"

namespace plait::bam {

inline constexpr u32 kStripeBytes = 8192;

/// The request's arrays and the decompressed data, in the executor's memory.
struct Inflated {
  BamRequest request;
  u8* bytes;
  u32* faults;  ///< non-zero once any block or record is invalid
};

struct Stripe {
  static constexpr u32 kLost = ~0U;

  u32 run;
  u32 end;
  u32 entry;  ///< the first record from its start on, which may lie past its end
  u32 exit;   ///< the same for the next stripe; kLost after an invalid record
};

struct FoundRecord {
  u32 at;
  u32 run;
};

PLAIT_HD inline bool has_record_at(const Inflated& data, const RecordRun& run, u32 at) {
  const u32 room = run.text.end() - at;
  return room >= Record::kFixed && Record(data.bytes + at).is_valid(data.request.segments[run.segment].contig, room);
}

/// Sets the exit from the entry, and returns the number of records between them.
PLAIT_HD inline u32 walk(const Inflated& data, Stripe& stripe) {
  const RecordRun run = data.request.runs[stripe.run];
  u32 count = 0;
  u32 at = stripe.entry;
  for (; at < stripe.end && has_record_at(data, run, at); ++count) at += Record(data.bytes + at).size();
  stripe.exit = at < stripe.end ? Stripe::kLost : at;
  return count;
}

/// The first offset with two valid records in a row, or with one that ends the run.
PLAIT_HD inline u32 guess_entry(const Inflated& data, const RecordRun& run, u32 from) {
  for (u32 at = from; at - from < 2 * kStripeBytes; ++at) {
    if (at == run.text.end()) return at;
    if (!has_record_at(data, run, at)) continue;
    const u32 next = at + Record(data.bytes + at).size();
    if (next == run.text.end() || has_record_at(data, run, next)) return at;
  }
  return Stripe::kLost;
}

PLAIT_HD inline void repair_run(const Inflated& data, std::span<Stripe> stripes, u32* counts) {
  for (u32 index = 1; index < stripes.size(); ++index) {
    if (stripes[index].entry == stripes[index - 1].exit) continue;
    stripes[index].entry = stripes[index - 1].exit;
    counts[index] = walk(data, stripes[index]);
  }
}

/// `first_stripes` has the index of each run's first stripe, and then the total. Returns nothing for invalid data.
template <StepExecutor Executor>
std::optional<std::span<const FoundRecord>> find_records(Executor& executor, const Inflated& data,
                                                         std::span<const u32> first_stripes, u32 stripe_count) {
  const std::span<const RecordRun> runs = data.request.runs;
  const std::span<Stripe> stripes = executor.template scratch<Stripe>(stripe_count);
  const std::span<u32> counts = executor.zero(executor.template scratch<u32>(stripe_count + 1));
  const std::span<u32> misses = executor.zero(executor.template scratch<u32>(runs.size()));
  executor.each(stripe_count, [=] PLAIT_STEP(u32 index) {
    const u32 run = partition_point(whole(runs), [&](u32 i) { return first_stripes[i + 1] <= index; });
    const u32 begin = runs[run].text.first + ((index - first_stripes[run]) * kStripeBytes);
    Stripe stripe{run, min_of(begin + kStripeBytes, runs[run].text.end()),
                  index == first_stripes[run] ? begin : guess_entry(data, runs[run], begin), 0};
    counts[index] = walk(data, stripe);
    stripes[index] = stripe;
  });
  executor.each(stripe_count, [=] PLAIT_STEP(u32 index) {
    const Stripe stripe = stripes[index];
    if (index > first_stripes[stripe.run] && stripes[index - 1].exit != stripe.entry) atomic_add(misses[stripe.run], 1);
  });
  executor.each(runs.size(), [=] PLAIT_STEP(u32 run) {
    const Extent part{first_stripes[run], first_stripes[run + 1] - first_stripes[run]};
    if (misses[run] > 0) repair_run(data, part.of(stripes), &counts[part.first]);
    if (part.count > 0 && stripes[part.end() - 1].exit != runs[run].text.end()) atomic_add(*data.faults, 1);
  });
  executor.scan(counts);
  const auto total = executor.download_scratch(counts.last(1));
  if (value_of(executor, *data.faults) > 0) return {};

  const std::span<FoundRecord> records = executor.template scratch<FoundRecord>(total[0]);
  executor.each(stripe_count, [=] PLAIT_STEP(u32 index) {
    const Stripe stripe = stripes[index];
    for (u32 record = counts[index], at = stripe.entry; at < stripe.end; at += Record(data.bytes + at).size())
      records[record++] = {at, stripe.run};
  });
  return records;
}

}  // namespace plait::bam
