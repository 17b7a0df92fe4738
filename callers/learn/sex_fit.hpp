#pragma once
// Compares the depth of X and Y with that of the autosomes, in genomes and exomes alike (docs/sample-checks.md).

#include <optional>
#include <span>

#include "plait/detail/base/portable.hpp"

namespace plait::learn {

/// Fragments are counted in bins of this many bases, by where their first reads start.
inline constexpr int kProbeBinLength = 200;

/// The bins of one stretch of a chromosome.
class DepthProbe {
 public:
  void add_bin(double fragments);

  [[nodiscard]] double fragments() const { return fragments_; }
  /// The mean of the bins' expected counts, weighted by their squares. In an exome that is the depth of the targets,
  /// whatever lies between them. Factorial moments keep Poisson noise out of it, so it holds at any depth.
  [[nodiscard]] double level() const { return pairs_ > 0 ? triples_ / pairs_ : 0; }
  /// How many bins of equal weight the level is worth.
  [[nodiscard]] double effective_bins() const { return pairs_ > 0 ? pairs_ * pairs_ / squared_pairs_ : 0; }

 private:
  double fragments_ = 0;
  double pairs_ = 0;
  double triples_ = 0;
  double squared_pairs_ = 0;
};

/// The median level of the probes that hold targets, or nothing if those are too few.
std::optional<double> typical_level(std::span<const DepthProbe> probes);

/// The level of Y, or 0 if it has only the stray reads and piles that mismapping gives a woman.
double level_of_y(std::span<const DepthProbe> probes, double autosomal_level);

}  // namespace plait::learn
