#pragma once
// Finds well-supported alleles that were not called, so that none is dropped silently (docs/model.md).

#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

/// Reuses its memory from window to window.
class RejectionSearch {
 public:
  /// Sets `genotyped.rejected`, once the genotype is chosen. An allele is well supported if it would be called
  /// without the artefacts, or if at least three fragments, and a tenth of the depth, support it confidently.
  void find(WindowGenotypes& genotyped);

 private:
  /// Masks of haplotypes, for a fragment that fits some haplotype far better than the called ones.
  struct Discordant {
    u64 fittest;
    u64 rivals;  ///< those that fit it within kConfidentRatio of the best
  };

  /// Sets `set_` to those fragments, which alone can be confident, and returns their number.
  int find_discordant(const WindowGenotypes& genotyped);
  void describe_discordant(const Fragments& fragments);
  /// By allele. `called` is a mask of the haplotypes that have a called allele.
  [[nodiscard]] std::array<int, kMaxHaplotypes> count_confident(const Site& site, u64 called) const;

  fragments::Columns on_called_;
  std::vector<u64> set_;
  std::vector<Discordant> discordant_;
};

}  // namespace plait::genotype
