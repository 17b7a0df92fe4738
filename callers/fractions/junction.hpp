#pragma once
// A circular contig is aligned as a line, so reads over its two ends are soft-clipped there. Here the contig's start is
// laid after its end, and those clips are aligned on across the junction.

#include <vector>

#include "callers/reads/read_set.hpp"

namespace plait::fractions {

/// The reads around the junction. Position p of the contig's start is `length + p` here.
class JunctionReads {
 public:
  /// `ref` is the contig's last bases followed by its first.
  JunctionReads(RefView ref, int length) : ref_(ref), length_(length) {}

  /// Adds reads of the contig's end with `shift` 0, or of its start with `shift` its length. They must outlive
  /// `sorted`.
  void add(const reads::ReadSet& reads, int shift);
  [[nodiscard]] reads::ReadSet sorted(const reads::ReadFilter& filter);

 private:
  struct MovedRead {
    Read read;
    std::vector<u32> cigar;
  };

  RefView ref_;
  int length_;
  std::vector<MovedRead> moved_;
};

}  // namespace plait::fractions
