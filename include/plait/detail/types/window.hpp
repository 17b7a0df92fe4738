#pragma once
// The types that pass between a device and the host: candidates out, windows in, and scored windows out.

#include <span>
#include <vector>

#include "plait/detail/types/event.hpp"

namespace plait {

/// A place where enough reads disagree with the reference. Positions are the contig's.
struct Candidate {
  Range span;  ///< the allele or clip with the repeat around it
  Event allele;
  bool is_clip = false;  ///< soft clips that start at `allele.pos`; the rest of `allele` is empty
  int support = 0;
  int clip_length = 0;  ///< the kept bases of the second longest clip
};

/// One sample's fragment counts for reference confidence at one position.
struct RefConfidenceCounts {
  int depth = 0;
  int agree = 0;    ///< those that match the reference, and extend far enough to rule out an indel
  int against = 0;  ///< those with a mismatch, a gap or a soft clip there
  int weight = 0;   ///< the sum of the Phred odds that those are not errors

  friend PLAIT_HD RefConfidenceCounts operator+(const RefConfidenceCounts& a, const RefConfidenceCounts& b) {
    return {a.depth + b.depth, a.agree + b.agree, a.against + b.against, a.weight + b.weight};
  }
};

/// Nested stretches of a contig: `owned` and the candidates in `core`, `core` in `span`, `span` in `ref`.
struct Window {
  Range owned;  ///< it reports the records that start here; no two windows own one position
  Range core;   ///< it uses the reads that overlap this
  Range span;   ///< the reads are trimmed to this
  Range ref;    ///< haplotypes are longer, so that a read trimmed to `span` fits one with a deletion
  int segment = 0;
  Extent seeds;  ///< in WindowPlan::seeds
  bool seeds_capped = false;
  int ploidy = 2;         ///< the highest in `owned`
  int clipped_reads = 0;  ///< the most that are soft-clipped at one place in `owned`
};

struct WindowPlan {
  std::vector<Window> windows;
  std::vector<Event> seeds;  ///< in window positions, counted from `Window::ref.begin`
};

/// What the genotyper knows of a read. `describe_slice` fills it in on the device.
struct ReadSummary {
  u32 fragment = 0;  ///< mates are adjacent and share it
  u16 sample = 0;
  u8 mapq = 0;
  bool reverse = false;
  u16 length = 0;  ///< of the whole read after trimming, soft clips included
  u32 name = 0;    ///< a hash that identifies the fragment in other windows; it ascends within a window
};

/// What a read shows at an event, for the annotations and the artefact model.
struct ReadAtEvent {
  u16 end_distance = 0;  ///< bases to the nearer end of the read
  u8 quality = 0;
  bool covered = false;
};

/// All that the genotyper knows of a window.
struct ScoredWindow {
  int contig = 0;
  int origin = 0;  ///< the contig position of `ref[0]`
  Range owned;     ///< in window positions, like the events
  Bases ref;
  std::span<const Event> events;
  std::span<const u64> haplotypes;         ///< sets of events; the first is the reference
  std::span<const ReadSummary> reads;      ///< of one sample
  std::span<const double> likelihoods;     ///< [read][haplotype]: at least 1e-100, and not logarithms
  std::span<const ReadAtEvent> at_events;  ///< [read][event]
  int core_length = 0;                     ///< the reads are those that touch a stretch of this length
  /// By read: the Phred odds that it is from one of a diploid's chromosomes and not the other, by the heterozygous
  /// sites outside the window. It is empty unless the reads were phased.
  // NOLINTNEXTLINE(readability-redundant-member-init): an initialiser may leave it out
  std::span<const i8> tags{};
};

}  // namespace plait
