#pragma once
// The FILTERs of a record. docs/architecture.md says how to add one.

#include <array>

#include "plait/detail/base/portable.hpp"

namespace plait {

enum class VcfFilter : u8 {
  kLowQual,
  kConflict,
  kCollapsedCopy,
  kForeignReads,
  kLowFraction,
  kSharedError,
  kSlippage,
  kNearIndel,
  kLongIndel
};

struct FilterDefinition {
  const char* id;
  const char* description;  ///< for the header, with `{}` for the value of --min-quality
  bool is_rejection;        ///< the genotyper took the ALT for an artefact, but GT still shows it
};

/// In the order of VcfFilter.
inline constexpr std::array kVcfFilters = {
    FilterDefinition{"LowQual", "QUAL is under {}", false},
    FilterDefinition{
        "Conflict", "The genotype does not fit a deletion that the neighbouring window called, or did not call", false},
    FilterDefinition{
        "CollapsedCopy",
        "The ALT belongs to a copy that the reference lacks: depth is high and hets are dense over kilobases", true},
    FilterDefinition{"ForeignReads",
                     "The ALT's reads more likely come from elsewhere, by their share, their MAPQ and the depth", true},
    FilterDefinition{
        "LowFraction",
        "The ALT is in too small a share of the reads for a chromosome, as a contaminant's or a mosaic allele is",
        true},
    FilterDefinition{
        "SharedError",
        "The ALT is on poor bases of one strand, at the ends of reads, or on long reads of both chromosomes", true},
    FilterDefinition{"Slippage", "The ALT is a length that reads slip to in this repeat", true},
    FilterDefinition{"NearIndel", "The minor ALT is beside a commoner indel, whose reads are often misaligned", true},
    FilterDefinition{"LongIndel",
                     "The ALT may be a piece of an indel that long reads show here, and that is too long to call",
                     true},
};

constexpr const char* name_of(VcfFilter filter) { return kVcfFilters[static_cast<int>(filter)].id; }

class FilterSet {
 public:
  PLAIT_HD void add(VcfFilter filter) { bits_ |= bit(static_cast<int>(filter)); }
  [[nodiscard]] PLAIT_HD bool has(VcfFilter filter) const { return has_bit(bits_, static_cast<int>(filter)); }
  [[nodiscard]] PLAIT_HD bool empty() const { return bits_ == 0; }

  template <class Visit>
  void each(Visit visit) const {
    for (u64 left = bits_; left != 0; left &= left - 1) visit(kVcfFilters[lowest_bit(left)]);
  }

 private:
  u64 bits_ = 0;
};

}  // namespace plait
