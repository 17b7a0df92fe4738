#pragma once
// What the learning pass finds out about a sample's identity and purity (docs/sample-checks.md).

#include <cmath>
#include <optional>
#include <string>
#include <vector>

namespace plait::model {

/// Contamination is stored in parts of this.
inline constexpr int kContaminationScale = 10'000;
/// A lower estimate is not applied.
inline constexpr double kLeastAppliedContamination = 0.01;

/// The copies of X and Y. Those of Y are unknown if the reference or the panel leaves it out.
struct Karyotype {
  int x = 2;
  std::optional<int> y;

  /// Nothing for X0, which is also what a man's reads without those of Y look like.
  [[nodiscard]] std::optional<bool> is_male() const {
    if (x == 1 && y == 0) return {};
    return y ? *y > 0 : x == 1;
  }
  [[nodiscard]] bool is_usual() const { return y ? x + *y == 2 : x <= 2; }
  [[nodiscard]] std::string name() const {
    return std::string(x, 'X') + std::string(y.value_or(0), 'Y') + (x == 1 && y == 0 ? "0" : "");
  }
};

/// A value is absent if the reads are too few to tell it.
struct SampleChecks {
  std::optional<int> contamination;  ///< of kContaminationScale
  std::optional<int> x_percent;      ///< the depth outside the pseudoautosomal regions, over that of the autosomes
  std::optional<int> y_percent;
  /// The median in fragments, without the mitochondrial genome. It is absent only if the sample was not checked.
  std::optional<int> nuclear_depth;
  std::vector<std::string> foreign_groups;  ///< read groups that do not match the rest of the sample
  bool is_missing = false;                  ///< a stored model lacks the checks

  [[nodiscard]] std::optional<double> contamination_fraction() const {
    return contamination ? std::optional(*contamination / double{kContaminationScale}) : std::nullopt;
  }

  /// Nothing if the depth of X is unknown, or fits no whole number of copies.
  [[nodiscard]] std::optional<Karyotype> karyotype() const {
    constexpr double kPercentPerCopy = 50;
    constexpr double kMostDeviation = 1.3;
    constexpr int kMostCopies = 4;
    const auto copies = [&](int percent) { return static_cast<int>(std::lround(percent / kPercentPerCopy)); };
    const int x = copies(x_percent.value_or(0));
    const double ratio = x_percent.value_or(0) / (kPercentPerCopy * std::max(1, x));
    if (x < 1 || x > kMostCopies || ratio > kMostDeviation || ratio < 1 / kMostDeviation) return {};
    if (!y_percent) return Karyotype{x, {}};
    return Karyotype{x, *y_percent == 0 ? 0 : std::max(1, copies(*y_percent))};
  }

  friend bool operator==(const SampleChecks&, const SampleChecks&) = default;
};

}  // namespace plait::model
