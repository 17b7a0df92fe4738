#pragma once
// How often reads err, and how often genomes vary, by context. docs/model.md gives the values.

#include <span>

#include "callers/learnt_model.hpp"

namespace plait {

/// Phred values for a gap that starts at one base.
struct GapQuality {
  u8 insertion = kPlainOpen;
  u8 deletion = kPlainOpen;
  u8 extension = kPlainExtension;
};

/// How often a sample's two chromosomes differ at a base. The learnt indel priors scale with the second.
struct Heterozygosity {
  double snp = 1e-3;
  double indel = 1.25e-4;
};

class ErrorModel {
 public:
  explicit ErrorModel(LearntModel learnt, Heterozygosity heterozygosity = {});

  [[nodiscard]] const LearntModel& learnt() const { return learnt_; }

  /// For each base of `ref`, a library's gap values in the most slippery repeat that it lies in.
  void gap_profile(int library, Bases ref, std::span<GapQuality> profile) const;

  /// Brings a read's base qualities into the trusted range. Returns the likelihood that the read comes from none of
  /// the haplotypes: a fixed factor under what those qualities predict for it on its own.
  [[nodiscard]] double calibrate(std::span<u8> quals) const;

  /// log10 of the chance that a sample has one copy of the event.
  [[nodiscard]] double log10_prior(const Event& event, Bases ref) const;

 private:
  LearntModel learnt_;
  double snp_heterozygosity_;
  double log10_indel_scale_;
  std::array<double, 256> typical_log10s_{};  ///< by quality, the mean log10 of a base's emission
};

}  // namespace plait
