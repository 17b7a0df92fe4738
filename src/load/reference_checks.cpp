#include "src/load/reference_checks.hpp"

#include <spdlog/fmt/fmt.h>

#include "plait/error.hpp"
#include "src/load/read_loader.hpp"

namespace plait::load {
namespace {

constexpr const char* kAlignedTo = "Give the build of the reference that the reads were aligned to";

struct Agreement {
  int compared = 0;
  int different = 0;

  void add(const Read& read, RefView ref) {
    reads::each_cigar_segment(read, [&](const reads::CigarSegment& piece) {
      const Range positions =
          piece.kind == reads::CigarKind::kAligned ? piece.positions().within(ref.range()) : Range();
      for (int pos = positions.begin; pos < positions.end; ++pos) {
        const u8 base = read.bases[piece.offset + pos - piece.pos];
        if (ref[pos] >= kN || base >= kN) continue;
        ++compared;
        different += ref[pos] != base ? 1 : 0;
      }
    });
  }
};

}  // namespace

void require_same_build(const fasta::Reference& reference, const std::string& reads_name,
                        std::span<const Contig> contigs) {
  bool shares = false;
  for (const Contig& contig : contigs) {
    const std::optional<int> length = reference.length_of(contig.name);
    shares = shares || length;
    if (length.value_or(contig.length) == contig.length) continue;
    throw Error(Fault::kInput, reference.path(),
                fmt::format("contig {} has {} bases here but {} in {}", contig.name, length.value_or(0), contig.length,
                            reads_name),
                kAlignedTo);
  }
  if (shares) return;
  throw Error(Fault::kInput, reference.path(),
              fmt::format("it shares no contig with {}: its first is '{}', and theirs '{}'", reads_name,
                          reference.contigs().front().name, contigs.front().name),
              "Give the reference that the reads were aligned to, or rename their contigs with samtools reheader");
}

void require_contigs(const fasta::Reference& reference, const alignments::ReadFiles& reads,
                     std::span<const Interval> wanted) {
  for (int last = -1; const Interval& interval : wanted) {
    const Contig& contig = reads.contigs()[interval.contig];
    if (std::exchange(last, interval.contig) == interval.contig || reference.has(contig.name) ||
        reads.bytes({interval.contig, {0, contig.length}}) == 0)
      continue;
    throw Error(Fault::kInput, reference.path(),
                fmt::format("it has no contig '{}', on which {} has reads; its first is '{}'", contig.name,
                            reads.name(), reference.contigs().front().name),
                "Give the reference that the reads were aligned to, or leave the contig out with -L");
  }
}

void require_same_bases(const fasta::Reference& reference, const alignments::ReadFiles& reads) {
  constexpr int kCheckedContigs = 3;
  constexpr int kCheckedBases = 20'000;
  constexpr u32 kCheckedReads = 50;
  constexpr int kMinComparedBases = 2000;
  // A CRAM file has checksums of the reference, which htslib compares as it decodes.
  if (!reads.are_local_bams()) return;
  fasta::Reference thread_reference(reference);
  ReadLoader loader(reads, reference.indexed_path(), {.min_mapping_quality = kTrustedMappingQuality});
  for (int index = 0, done = 0; index < size_of(reads.contigs()) && done < kCheckedContigs; ++index) {
    const Contig& contig = reads.contigs()[index];
    if (!reference.has(contig.name)) continue;
    // Two builds are most likely to agree near a contig's start, so prefer reads further in.
    std::optional<int> first = loader.first_covered({index, {contig.length / 4, contig.length}});
    if (!first) first = loader.first_covered({index, {0, contig.length}});
    if (!first) continue;
    ++done;
    const Range cell = Range{0, kCheckedBases}.shifted(*first).within({0, contig.length});
    const Range around = cell.padded(kReferenceHalo).within({0, contig.length});
    std::vector<u8> bases(around.length());
    thread_reference.fetch(contig, around, bases);
    reads::ReadSet sample;
    reads::ReadCounts ignored{};
    loader.load_on(cell, {bases, around.begin}, sample, ignored, kCheckedReads);
    Agreement agreement;
    for (u32 read = 0; read < sample.size(); ++read) agreement.add(sample[read], {bases, around.begin});
    // No aligner gives a high MAPQ where half of the bases differ.
    if (agreement.compared < kMinComparedBases || 2 * agreement.different < agreement.compared) continue;
    throw Error(Fault::kInput, reference.path(),
                fmt::format("near {}:{}, {} of {} bases of {} differ from it", contig.name, *first + 1,
                            agreement.different, agreement.compared, reads.name()),
                kAlignedTo);
  }
}

}  // namespace plait::load
