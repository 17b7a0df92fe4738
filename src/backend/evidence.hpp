#pragma once

#include <vector>

#include "plait/detail/window.hpp"
#include "src/backend/read_rules.hpp"
#include "src/reads/read_set.hpp"

namespace plait {

/// Counts what a segment's reads show against the reference. Keeps its memory from one segment to the next.
class EvidenceCounter {
 public:
  /// The longest stretch of reference that it can count along.
  static constexpr int kMaxLength = 1 << 24;

  explicit EvidenceCounter(const ReadRules& rules) : rules_(rules) {}

  /// The candidates, sorted by the start of their spans. Valid until the next call.
  std::span<const Candidate> count(const ReadSet& reads, Extent own_reads, RefView ref, int samples);

 private:
  /// One read's mismatch, gap or clip. Equal keys mean the same allele, and keys sort by position.
  struct Observation {
    u64 key;
    u32 read;
    u16 sample;
    u16 block;
  };

  void observe(const Read& read, u32 index, RefView ref);
  [[nodiscard]] bool is_supported(std::span<const Observation> same, const Event& allele, RefView ref) const;
  void pair_clips();

  ReadRules rules_;
  Buffer<Observation> observations_;
  Buffer<int> depths_;  ///< [sample][position]
  std::vector<Candidate> candidates_;
};

}  // namespace plait
