#pragma once
// Finds the records of decompressed BAM data in parallel, although only a record tells where the next begins. Each
// stripe of the data guesses its first record and walks on from there. A guess is right if the previous stripe ended on
// it; otherwise the stripe is walked again from there. Records may therefore straddle BGZF blocks.

#include <optional>

#include "callers/bam/bam_request.hpp"
#include "callers/bam/record.hpp"

namespace plait::bam {

inline constexpr u32 kStripeBytes = 8192;

/// A stripe should hold several records.
PLAIT_HD inline u32 stripe_bytes(const BamRequest& request) { return kStripeBytes * (request.has_long_reads ? 32 : 1); }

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

/// BAM records in the executor's memory, by run and then in their file's order.
struct FoundRecords {
  Inflated data;
  std::span<const FoundRecord> records;
};

/// Copies a request to the executor's scratch, but for its bytes, which are there already.
template <StepExecutor Executor>
BamRequest upload_request(Executor& executor, const BamRequest& request) {
  return {request.bytes,
          executor.upload_scratch(request.blocks),
          executor.upload_scratch(request.runs),
          executor.upload_scratch(request.segments),
          executor.upload_scratch(request.files),
          executor.upload_scratch(request.groups),
          request.filter,
          request.has_long_reads};
}

PLAIT_HD inline bool has_record_at(const Inflated& data, const RecordRun& run, u32 at) {
  const u32 room = run.text.end() - at;
  if (room < Record::kFixed) return false;
  const Record record(data.bytes + at);
  const SegmentQuery& query = data.request.segments[run.segment];
  return (query.any_of_contigs > 0 ? record.is_among(query.any_of_contigs) : record.is_on(query.contig)) &&
         record.is_whole(room);
}

/// Sets the exit from the entry, and returns the number of records between them.
PLAIT_HD inline u32 walk(const Inflated& data, Stripe& stripe) {
  const RecordRun run = data.request.runs[stripe.run];
  u32 count = 0;
  u32 at = stripe.entry;
  for (const u32 end = stripe.end; at < end && has_record_at(data, run, at); ++count)
    at += Record(data.bytes + at).size();
  stripe.exit = at < stripe.end ? Stripe::kLost : at;
  return count;
}

/// The first offset with two valid records in a row, or with one that ends the run.
template <LaneGroup Lanes>
PLAIT_HD u32 guess_entry(Lanes lanes, const Inflated& data, const RecordRun& run, u32 from) {
  const auto is_likely = [&](int skipped) {
    const u32 at = from + skipped;
    if (at == run.text.end()) return true;
    if (!has_record_at(data, run, at)) return false;
    const u32 next = at + Record(data.bytes + at).size();
    return next == run.text.end() || has_record_at(data, run, next);
  };
  const int tried = static_cast<int>(min_of(2 * stripe_bytes(data.request), run.text.end() - from + 1));
  const int skipped = first_where(lanes, {0, tried}, is_likely);
  return skipped < tried ? from + skipped : Stripe::kLost;
}

template <LaneGroup Lanes>
PLAIT_HD void repair_run(Lanes lanes, const Inflated& data, std::span<Stripe> stripes, u32* counts) {
  const auto is_wrong = [&](int index) { return stripes[index].entry != stripes[index - 1].exit; };
  for (int index = 1; (index = first_where(lanes, {index, size_of(stripes)}, is_wrong)) < size_of(stripes);) {
    lanes.once([&] {
      stripes[index].entry = stripes[index - 1].exit;
      counts[index] = walk(data, stripes[index]);
    });
  }
}

/// `first_stripes` has the index of each run's first stripe, and then the total. Returns nothing for invalid data.
template <StepExecutor Executor>
std::optional<std::span<const FoundRecord>> find_records(Executor& executor, const Inflated& data,
                                                         std::span<const u32> first_stripes, u32 stripe_count) {
  using Lanes = Executor::Lanes;
  const std::span<const RecordRun> runs = data.request.runs;
  const std::span<Stripe> stripes = executor.template scratch<Stripe>(stripe_count);
  const std::span<u32> counts = executor.zero(executor.template scratch<u32>(stripe_count + 1));
  const std::span<u32> misses = executor.zero(executor.template scratch<u32>(runs.size()));
  executor.template each_group<u8>(stripe_count, [=] PLAIT_STEP(u32 index, Lanes lanes, u8& /*scratch*/) {
    const u32 run = partition_point(whole(runs), [&](u32 i) { return first_stripes[i + 1] <= index; });
    const u32 begin = runs[run].text.first + ((index - first_stripes[run]) * stripe_bytes(data.request));
    const u32 entry = index == first_stripes[run] ? begin : guess_entry(lanes, data, runs[run], begin);
    lanes.once(
        [&] { stripes[index] = {run, min_of(begin + stripe_bytes(data.request), runs[run].text.end()), entry, 0}; });
  });
  executor.each(stripe_count, [=] PLAIT_STEP(u32 index) { counts[index] = walk(data, stripes[index]); });
  executor.each(stripe_count, [=] PLAIT_STEP(u32 index) {
    const Stripe stripe = stripes[index];
    if (index > first_stripes[stripe.run] && stripes[index - 1].exit != stripe.entry) atomic_add(misses[stripe.run], 1);
  });
  executor.template each_group<u8>(runs.size(), [=] PLAIT_STEP(u32 run, Lanes lanes, u8& /*scratch*/) {
    const Extent part{first_stripes[run], first_stripes[run + 1] - first_stripes[run]};
    if (misses[run] > 0) repair_run(lanes, data, part.of(stripes), &counts[part.first]);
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
