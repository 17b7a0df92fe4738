#include "src/load/usable_reads.hpp"

#include <spdlog/fmt/fmt.h>

#include <algorithm>
#include <utility>

#include "callers/reads/differences.hpp"
#include "src/load/read_loader.hpp"
#include "src/load/stretches.hpp"

namespace plait::load {
namespace {

constexpr int kCensusStretches = 16;
/// Records taken from each stretch in the first round. Each later round takes twice as many.
constexpr u64 kFirstPortion = 250;
/// A file passes early once this many reads are counted and a tenth are usable. Others are sampled up to the limit.
constexpr u64 kReadsToPass = 4 * kFirstPortion;
constexpr u64 kMaxCensusRecords = 500'000;

/// A long read takes as long to decode as many short ones.
u64 weight_of(const Read& read) { return 1 + (read.quals.size() / (std::size_t{2} * kMaxReadLength)); }

/// Counts the filter's results for a genome-wide sample of one file's reads.
class ReadCensus {
 public:
  ReadCensus(const alignments::ReadFiles& files, int file, const fasta::Reference& reference,
             const reads::ReadFilter& filter)
      : evidence_quality(std::max(reads::kMinMismatchQuality, filter.min_base_quality)),
        files_(&files),
        file_(file),
        filter_(filter),
        cursor_(files.file(file), reference.indexed_path(), files.is_mixed(file)) {}

  void take(std::vector<Stretch> stretches) {
    for (u64 portion = kFirstPortion; !stretches.empty() && records < kMaxCensusRecords; portion *= 2) {
      for (Stretch& stretch : stretches) {
        for (const u64 goal = records + portion; !stretch.empty() && records < goal;) {
          if (count_from(stretch.back(), goal)) stretch.pop_back();
        }
        if (results.total() + extra_weight_ >= kReadsToPass && 10 * usable() >= results.total()) return;
      }
      std::erase_if(stretches, [](const Stretch& stretch) { return stretch.empty(); });
    }
  }

  [[nodiscard]] u64 usable() const { return results.kept() - poor_reads; }

  int evidence_quality;  ///< the lowest base quality at which a mismatch counts as evidence
  u64 records = 0;       ///< including those of unselected samples, which `results` leaves out
  reads::ReadCounts results{};
  u64 poor_reads = 0;  ///< kept reads in which under a tenth of the bases have `evidence_quality`

 private:
  /// Counts the reads that start in `left`. On reaching `goal` records, it stops at the next start position, moves the
  /// start of `left` there, and returns false.
  bool count_from(Interval& left, u64 goal) {
    if (files_->file(file_).bytes(left) == 0) return true;
    cursor_.seek(left);
    for (int last = -1; cursor_.advance();) {
      Read read = cursor_.read();
      if (read.pos < left.range.begin) continue;
      if (std::exchange(last, read.pos) != read.pos && records >= goal) {
        left.range.begin = read.pos;
        return false;
      }
      records += weight_of(read);
      const std::optional<reads::FilterResult> result = filter_record(*files_, file_, cursor_, filter_, read);
      if (result) ++results[static_cast<int>(*result)];
      if (result) extra_weight_ += weight_of(read) - 1;
      const auto good = std::ranges::count_if(read.quals, [&](u8 quality) { return quality >= evidence_quality; });
      if (result == reads::FilterResult::kKept && 10 * good < size_of(read.quals)) ++poor_reads;
    }
    return true;
  }

  const alignments::ReadFiles* files_;
  int file_;
  u64 extra_weight_ = 0;  ///< of the reads in `results`, beyond one each
  reads::ReadFilter filter_;
  alignments::RecordCursor cursor_;
};

std::string remedy_for(reads::FilterResult reason, const reads::ReadFilter& filter) {
  switch (reason) {
    case reads::FilterResult::kUnmapped:
      return "Align the reads to this reference";
    case reads::FilterResult::kSecondary:
      return "Give the file that has the primary alignments";
    case reads::FilterResult::kFailedQc:
      return "If they are sound, clear the flag with samtools view --remove-flags QCFAIL";
    case reads::FilterResult::kDuplicate:
      return "For amplicons, or if the flags are wrong, add --keep-duplicates";
    case reads::FilterResult::kLowMappingQuality:
      return fmt::format("Check the alignment, or set --min-mapping-quality under {}", filter.min_mapping_quality);
    case reads::FilterResult::kNoSequence:
    case reads::FilterResult::kNoQualities:
      return "Align the reads again from FASTQ, and keep their bases and qualities";
    case reads::FilterResult::kTooLong:
      return fmt::format(
          "If they are long reads, say so with --platform hifi or ont. A short read may have {} bases, and a long one "
          "{}",
          kMaxReadLength, kMaxLongReadLength);
    case reads::FilterResult::kSpliced:
      return "Cut RNA reads at their introns first, as GATK's SplitNCigarReads does";
    case reads::FilterResult::kUnknownReadGroup:
      return "Give each read an RG of the header, with samtools addreplacerg";
    case reads::FilterResult::kKept:
    case reads::FilterResult::kBadAlignment:
      break;
  }
  return "Align the reads again";
}

/// Names the most common reason.
Error unusable_error(const std::string& path, const ReadCensus& census, const reads::ReadFilter& filter) {
  const reads::ReadCounts& results = census.results;
  const auto reason = results.commonest_reason();
  const auto cause = [&](u64 count, const std::string& what) {
    return fmt::format("nearly none of its reads can be used: {} of the {} that were looked at {}", count,
                       census.results.total(), what);
  };
  if (census.poor_reads <= results[reason]) {
    return {Fault::kInput, path,
            cause(results[reason], fmt::format("are dropped as {}", reads::kFilterResultNames[reason])),
            remedy_for(static_cast<reads::FilterResult>(reason), filter)};
  }
  return {Fault::kInput, path,
          cause(census.poor_reads,
                fmt::format("have base qualities under {}, too low to count as evidence", census.evidence_quality)),
          filter.min_base_quality > reads::kMinMismatchQuality
              ? "Lower --min-base-quality"
              : "Check the FASTQ's quality encoding and any recalibration, and give reads with their true qualities"};
}

}  // namespace

std::optional<Error> find_unusable_file(const alignments::ReadFiles& files, const fasta::Reference& reference,
                                        const reads::ReadFilter& filter) {
  const std::vector<Stretch> stretches = stretches_of(files.contigs(), reference, kCensusStretches, 1);
  for (int file = 0; file < files.size(); ++file) {
    const std::string& path = files.file(file).path();
    ReadCensus census(files, file, reference, filter);
    census.take(stretches);
    if (100 * census.usable() < census.results.total()) return unusable_error(path, census, filter);
    if (census.records == 0 && files.file(file).starts_with_unplaced_read()) {
      return Error(Fault::kInput, path, "none of its reads can be used: all are unmapped",
                   remedy_for(reads::FilterResult::kUnmapped, filter));
    }
  }
  return {};
}

}  // namespace plait::load
