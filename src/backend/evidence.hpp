#pragma once

#include <vector>

#include "callers/ploidy_map.hpp"
#include "plait/detail/window.hpp"
#include "src/backend/read_rules.hpp"
#include "src/reads/read_set.hpp"

namespace plait {

/// Counts what a segment's reads show against the reference. Keeps its memory from one segment to the next.
class EvidenceCounter {
 public:
  /// The longest stretch of reference that it can count along.
  static constexpr int kMaxLength = 1 << 24;

  EvidenceCounter(const ReadRules& rules, const PloidyMap& ploidies) : rules_(rules), ploidies_(&ploidies) {}

  /// The candidates, sorted by the start of their spans. Valid until the next call. Of the sorted `given` events, a SNP
  /// needs only one read to be a candidate, and an indel, which alignments hide, only a read over it.
  std::span<const Candidate> count(const ReadSet& reads, Extent own_reads, int contig, RefView ref, int samples,
                                   std::span<const Event> given);

 private:
  /// One read's mismatch, gap or clip. Equal keys mean the same allele, and keys sort by position.
  struct Observation {
    u64 key;
    u32 read;
    u16 sample;
    u16 block;
  };

  void observe(const Read& read, u32 index, RefView ref);
  [[nodiscard]] bool is_supported(std::span<const Observation> same, const Event& allele, int contig,
                                  RefView ref) const;
  void add_given_indels(std::span<const Event> given, RefView ref, int samples);
  void pair_clips();

  ReadRules rules_;
  const PloidyMap* ploidies_;
  Buffer<Observation> observations_;
  Buffer<int> depths_;  ///< [sample][position]
  std::vector<Candidate> candidates_;
};

}  // namespace plait
