#pragma once
// Takes one window of a batch from the pair-HMM's sums to its records, on a group of lanes.

#include "callers/calls/called_batch.hpp"
#include "callers/calls/window_records.hpp"
#include "callers/genotype/window_genotyper.hpp"
#include "callers/pairhmm/scored_windows.hpp"

namespace plait::calls {

/// Room for the records of a batch with so many events and slices, unless its ploidy is high.
constexpr std::size_t record_room(std::size_t events, std::size_t slices = 0) {
  constexpr std::size_t kBytesPerEvent = 1024;
  constexpr std::size_t kMost = std::size_t{1} << 30;
  return min_of(((events + 64) * kBytesPerEvent) + (2 * slices * sizeof(phase::Link)), kMost);
}

/// A workspace that is enough for a diploid window with so many pairs of reads and haplotypes, unless it is very deep.
constexpr std::size_t workspace_bytes(std::size_t pairs) {
  constexpr std::size_t kBlock = std::size_t{16} << 10;
  constexpr std::size_t kBytesPerPair = 36;
  return min_of<std::size_t>(8 + (pairs * kBytesPerPair / kBlock), 128) * kBlock;
}

/// All arrays are in the executor's memory.
struct CallJob {
  CallRequest request;
  std::span<const Window> windows;
  pairhmm::BatchScores scores;
  std::span<const BatchWindow> batch_windows;
  Bases ref;
  std::size_t workspace_bytes;
  CalledWindow* called;  ///< zeros at the start
  std::span<std::byte> records;
  u32* record_bytes;  ///< counts from 0 those asked for, which may be more than there is room for
};

/// Records and groups are aligned words of eight bytes. Both functions return the end of the copy.
template <LaneGroup Lanes>
PLAIT_HD std::byte* copy_words(Lanes lanes, std::span<const std::byte> bytes, std::byte* to) {
  struct alignas(u64) Word {
    std::array<std::byte, sizeof(u64)> bytes;
  };
  lanes.each(static_cast<int>(bytes.size() / sizeof(Word)),
             [=](int i) { reinterpret_cast<Word*>(to)[i] = reinterpret_cast<const Word*>(bytes.data())[i]; });
  return to + bytes.size();
}

template <LaneGroup Lanes>
PLAIT_HD std::byte* copy_records(Lanes lanes, const WorkList<FlatRecord>& all, std::byte* to) {
  for (const FlatRecord record : all) to = copy_words(lanes, record.bytes(), to);
  return to;
}

PLAIT_HD inline u32 bytes_of(const WorkList<FlatRecord>& all) {
  std::size_t bytes = 0;
  for (const FlatRecord record : all) bytes += record.bytes().size();
  return static_cast<u32>(bytes);
}

/// Returns false if the job has no room for them.
template <LaneGroup Lanes>
PLAIT_HD bool write_records(Lanes lanes, Workspace& memory, const CallJob& job,
                            const genotype::WindowGenotypes& genotyped, Purpose purpose, CalledWindow& called) {
  const bool has_records = purpose == Purpose::kRecords;
  WindowRecords made(lanes, memory, genotyped, job.request.settings);
  for (int site = 0; site < genotyped.sites.size(); ++site) {
    made.add_record(site, false, 0, has_records ? records::RecordDetail::kWhole : records::RecordDetail::kCallsOnly);
    if (has_records) made.add_rejected_record(site);
  }
  made.phase();
  const std::span<const std::byte> groups = made.het_groups();
  const WorkList<FlatRecord> gvcf =
      has_records && job.request.has_gvcf ? made.gvcf_records(job.request.gvcf_detail) : WorkList<FlatRecord>();
  const WorkList<FlatRecord> vcf = has_records ? made.vcf_records() : WorkList<FlatRecord>();
  called.vcf.count = bytes_of(vcf);
  called.gvcf.count = bytes_of(gvcf);
  called.het_groups.count = groups.size();
  called.vcf.first = lanes.once([&] {
    // Once the room is full the counter stays, so that it cannot overflow.
    const u32 used = Lanes::add(*job.record_bytes, 0);
    return static_cast<int>(
        used > job.records.size()
            ? used
            : Lanes::add(*job.record_bytes, called.vcf.count + called.gvcf.count + called.het_groups.count));
  });
  called.gvcf.first = called.vcf.end();
  called.het_groups.first = called.gvcf.end();
  if (called.het_groups.end() > job.records.size()) return false;
  copy_words(lanes, groups, copy_records(lanes, gvcf, copy_records(lanes, vcf, job.records.data() + called.vcf.first)));
  return true;
}

/// Sets the window's entry of `job.called`, unless the host must genotype it.
template <LaneGroup Lanes>
PLAIT_HD void call_window(Lanes lanes, Workspace memory, const CallJob& job, u32 index) {
  const CallRequest& request = job.request;
  const WindowRequest& own = request.windows[index];
  const pairhmm::WindowScores scores(job.scores, index);
  if (own.purpose == Purpose::kNothing) {
    lanes.once([&] { job.called[index].is_called = true; });
    return;
  }
  if (own.is_for_host || !multisets_fit(scores.haplotypes(), own.genotype.ploidy, kMaxGenotypes)) return;
  const pairhmm::ReadLikelihoods reads = scores.likelihoods(lanes, memory);
  if (reads.need_fp64) return;
  const ScoredWindow window =
      scores.window(job.windows[index], job.batch_windows[index].ref.of(job.ref), reads.likelihoods);
  CalledWindow called{
      {}, {}, {}, true, pairhmm::has_unexplained_reads(lanes, job.windows[index], window, reads.floors)};
  genotype::WindowGenotypes genotyped;
  if (!window.haplotypes.empty() &&
      genotype::genotype_window(lanes, memory, window, request.rates, request.settings, own.genotype, genotyped) &&
      (genotype::has_too_many_alleles(genotyped, request.settings) ||
       !write_records(lanes, memory, job, genotyped, own.purpose, called)))
    return;
  lanes.once([&] { job.called[index] = called; });
}

/// Calls each window on the calling thread.
void call_windows_on_host(const CallJob& job);

}  // namespace plait::calls
