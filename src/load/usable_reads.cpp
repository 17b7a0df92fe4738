#include "src/load/usable_reads.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <numeric>

#include "callers/reads/differences.hpp"
#include "src/load/read_census.hpp"
#include "src/load/stretches.hpp"

namespace plait {
namespace {

constexpr int kCensusStretches = 16;
/// In the first round each stretch gives this many records, and in each later one twice as many.
constexpr u64 kFirstPortion = 250;
/// A good file is passed after so many reads. A doubtful one is read to its end, or up to the limit.
constexpr u64 kReadsToPass = 4 * kFirstPortion;
constexpr u64 kMaxCensusRecords = 500'000;

u64 counted_reads(const ReadCensus& census) {
  return std::accumulate(census.results().begin(), census.results().end(), u64{0});
}

u64 usable_reads(const ReadCensus& census) {
  return census.results()[static_cast<int>(FilterResult::kKept)] - census.poor_reads();
}

bool is_clearly_good(const ReadCensus& census) {
  return counted_reads(census) >= kReadsToPass && 10 * usable_reads(census) >= counted_reads(census);
}

void take_portion(Stretch& stretch, u64 portion, ReadCensus& census) {
  for (const u64 goal = census.records() + portion; !stretch.empty() && census.records() < goal;) {
    Interval& left = stretch.back();
    left.range.begin = census.count(left, goal - census.records());
    if (left.range.empty()) stretch.pop_back();
  }
}

void take_census(std::vector<Stretch> stretches, ReadCensus& census) {
  for (u64 portion = kFirstPortion; !stretches.empty() && census.records() < kMaxCensusRecords; portion *= 2) {
    for (Stretch& stretch : stretches) {
      take_portion(stretch, portion, census);
      if (is_clearly_good(census)) return;
    }
    std::erase_if(stretches, [](const Stretch& stretch) { return stretch.empty(); });
  }
}

std::string remedy_for(FilterResult reason, const ReadFilter& filter) {
  switch (reason) {
    case FilterResult::kUnmapped:
      return "Align the reads to this reference";
    case FilterResult::kSecondary:
      return "Give the file that has the primary alignments";
    case FilterResult::kFailedQc:
      return "If they are sound, clear the flag with samtools view --remove-flags QCFAIL";
    case FilterResult::kDuplicate:
      return "For amplicons, or if the flags are wrong, add --keep-duplicates";
    case FilterResult::kLowMappingQuality:
      return fmt::format("Check the alignment, or set --min-mapping-quality under {}", filter.min_mapping_quality);
    case FilterResult::kNoSequence:
    case FilterResult::kNoQualities:
      return "Align the reads again from FASTQ, and keep their bases and qualities";
    case FilterResult::kTooLong:
      return fmt::format("Use a caller for long reads: plait takes up to {} bases", kMaxReadLength);
    case FilterResult::kSpliced:
      return "Cut RNA reads at their introns first, as GATK's SplitNCigarReads does";
    case FilterResult::kUnknownReadGroup:
      return "Give each read an RG of the header, with samtools addreplacerg";
    case FilterResult::kKept:
    case FilterResult::kBadAlignment:
      break;
  }
  return "Align the reads again";
}

/// Names the commonest reason.
Error unusable_error(const std::string& path, const ReadCensus& census, const ReadFilter& filter) {
  const ReadCounts& results = census.results();
  const auto reason = std::max_element(results.begin() + 1, results.end()) - results.begin();
  const auto cause = [&](u64 count, const std::string& what) {
    return fmt::format("nearly none of its reads can be used: {} of the {} that were looked at {}", count,
                       counted_reads(census), what);
  };
  if (census.poor_reads() <= results[reason]) {
    return {Fault::kInput, path, cause(results[reason], fmt::format("are dropped as {}", kFilterResultNames[reason])),
            remedy_for(static_cast<FilterResult>(reason), filter)};
  }
  return {Fault::kInput, path,
          cause(census.poor_reads(),
                fmt::format("have base qualities under {}, too low to count as evidence", census.evidence_quality())),
          filter.min_base_quality > kMinMismatchQuality
              ? "Lower --min-base-quality"
              : "Check the FASTQ's quality encoding and any recalibration, and give reads with their true qualities"};
}

}  // namespace

std::optional<Error> find_unusable_file(const ReadFiles& files, const Reference& reference, const ReadFilter& filter) {
  const std::vector<Stretch> stretches = stretches_of(files.contigs(), reference, kCensusStretches, 1);
  for (int file = 0; file < files.size(); ++file) {
    const std::string& path = files.file(file).path();
    ReadCensus census(files, file, reference.indexed_path(), filter);
    take_census(stretches, census);
    if (100 * usable_reads(census) < counted_reads(census)) return unusable_error(path, census, filter);
    if (census.has_only_unplaced_reads()) {
      return Error(Fault::kInput, path, "none of its reads can be used: all are unmapped",
                   remedy_for(FilterResult::kUnmapped, filter));
    }
  }
  return {};
}

}  // namespace plait
