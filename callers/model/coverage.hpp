#pragma once
// A sample's depth along a contig, in bins, and the depth that it is expected to have.

#include <array>
#include <map>
#include <string>

#include "plait/detail/base/bases.hpp"

namespace plait::model {

/// Bins start at the multiples of this in a contig.
inline constexpr int kBinLength = 100;

struct CoverageBin {
  u32 bases;  ///< aligned bases from shotgun libraries, in reads with a trusted MAPQ
  u32 hets;   ///< heterozygous SNPs
};

/// A bin's GC class is the GC content, in steps of 5%, of the bin and this many on each side: about one fragment.
inline constexpr int kGcFlankBins = 2;
inline constexpr int kGcClasses = 20;

/// `ref` starts at the contig position `origin`.
inline int gc_class(Bases ref, int origin, int bin) {
  const Range around = Range{bin * kBinLength, (bin + 1) * kBinLength}
                           .padded(kGcFlankBins * kBinLength)
                           .shifted(-origin)
                           .within({0, size_of(ref)});
  int gc_bases = 0;
  // A bin's count fits in a byte, and summing bytes lets the compiler use full vectors. C and G have codes 1 and 2.
  for (int first = around.begin; first < around.end; first += kBinLength) {
    u8 in_bin = 0;
    for (const u8 base : ref.subspan(first, std::min(kBinLength, around.end - first)))
      in_bin += static_cast<u8>(base - 1) < 2 ? 1 : 0;
    gc_bases += in_bin;
  }
  return gc_bases * kGcClasses / (max_of(0, around.length()) + 1);
}

/// The depth of a sample whose reads cover the genome evenly, once GC content is allowed for.
struct EvenCoverage {
  int median = 0;  ///< aligned bases per bin; 0 for exomes, amplicons and other uneven libraries
  int spread = 0;  ///< the standard deviation of the logarithm of a kilobase's depth, in hundredths
  std::array<int, kGcClasses> gc_percents{};  ///< depth by GC class, in percent of the median
  /// The same for the contigs that are clearly deeper as a whole, such as chrM or a trisomic chromosome.
  std::map<std::string, int, std::less<>> deep_contigs;

  /// The expected aligned bases in a bin of average GC content.
  [[nodiscard]] double expected_bases(std::string_view contig) const {
    const auto deep = deep_contigs.find(contig);
    return deep == deep_contigs.end() ? median : median * (deep->second / 100.0);
  }

  friend bool operator==(const EvenCoverage&, const EvenCoverage&) = default;
};

}  // namespace plait::model
