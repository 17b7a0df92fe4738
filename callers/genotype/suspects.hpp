#pragma once
// A suspect is a haplotype that may be an artefact beside a given genotype. This finds what is known of it before any
// likelihood: the fragments that favour it, and their MAPQs, strands and base qualities. None of that changes as
// artefacts are taken, so each suspect is examined once in a window.

#include <array>
#include <optional>
#include <vector>

#include "callers/genotype/artefact_priors.hpp"
#include "callers/genotype/posteriors.hpp"
#include "callers/model/locus_stutter.hpp"

namespace plait::genotype {

/// The fragments that may share a sequencing error, or all of them.
enum class FragmentGroup : u8 { kForward, kReverse, kReadEnds, kAll };
inline constexpr std::array kErrorGroups = {FragmentGroup::kForward, FragmentGroup::kReverse, FragmentGroup::kReadEnds};

struct Suspect {
  /// For each of kErrorGroups, the prior of each of kErrorFractions. A group with clean bases has none.
  using ErrorPriors = std::array<std::optional<Wide>, kErrorGroups.size()>;

  int genotype = 0;
  int haplotype = 0;
  u64 differences = 0;  ///< the events in which it differs from the nearest member
  u64 novel = 0;        ///< its events that no member has
  Wide novel_prior;     ///< of a true haplotype with those

  /// Suspects fills in the rest when it is first asked for.
  std::optional<UnbiasedPriors> unbiased;
  std::optional<ErrorPriors> errors;
  std::size_t favouring = 0;  ///< where its sets of fragments start
  std::size_t groups = 0;
};

/// Reuses its memory from window to window.
class Suspects {
 public:
  explicit Suspects(const model::ErrorModel& model) : model_(&model), causes_(model) {}

  /// The arguments must outlive the calls below.
  void start(const ScoredWindow& window, const Fragments& fragments, int sample, const HaplotypeGenotypes& genotypes,
             const model::HaplotypePriors& priors, double duplication_posterior);

  /// The number of fragments that favour `haplotype` over each of a mask of `rivals`.
  int count_favouring(int haplotype, u64 rivals);

  /// Null if no fragment favours the haplotype over the genotype's members. It is valid until the next call.
  Suspect* find(int genotype, int haplotype);

  const UnbiasedPriors& unbiased_priors(Suspect& suspect);
  const Suspect::ErrorPriors& error_priors(Suspect& suspect);
  /// The fragments of a group that has an error prior.
  [[nodiscard]] fragments::FragmentSet group(const Suspect& suspect, FragmentGroup which) const {
    return std::span(sets_).subspan(suspect.groups + (static_cast<std::size_t>(which) * words_), words_);
  }

  /// The fraction of the reads of haplotype `from` that stutter turns into `to`.
  double stutter(int from, int to) { return stutter_.expected_fraction(*model_, sample_, from, to); }
  [[nodiscard]] const ArtefactPriors& causes() const { return causes_; }

 private:
  /// A read's place among kErrorGroups.
  struct ReadGroups {
    bool reverse;
    bool near_end;
  };

  /// The fragments that favour `haplotype` over `rival`.
  const u64* favouring_over(int haplotype, int rival);
  [[nodiscard]] fragments::FragmentSet favouring(const Suspect& suspect) const {
    return std::span(sets_).subspan(suspect.favouring, words_);
  }
  /// Of the fragments that favour it, on BWA's scale.
  [[nodiscard]] double mean_mapq(const Suspect& suspect) const;
  /// Those of the fragment's read over the `events`.
  [[nodiscard]] ReadGroups groups_of(int fragment, u64 events) const;
  /// The number of the fragment's bases that show the `events`, and the sum of their qualities.
  [[nodiscard]] std::pair<int, int> qualities_of(int fragment, u64 events) const;
  void find_groups(Suspect& suspect);

  const model::ErrorModel* model_;
  ArtefactPriors causes_;
  model::LocusStutter stutter_;
  const ScoredWindow* window_ = nullptr;
  const Fragments* fragments_ = nullptr;
  const HaplotypeGenotypes* genotypes_ = nullptr;
  const model::HaplotypePriors* priors_ = nullptr;
  int sample_ = 0;
  int best_mapq_ = 0;
  double duplication_posterior_ = 0;
  std::size_t words_ = 0;                       ///< of a set of fragments
  std::array<u64, kMaxHaplotypes> compared_{};  ///< by haplotype, the rivals for which `pairs_` is filled in
  Buffer<u64> pairs_;                           ///< [haplotype][rival]: a set of fragments
  Buffer<u64> favouring_;                       ///< the set that `count_favouring` last counted
  Buffer<u64> sets_;                            ///< those of `suspects_`
  std::vector<Suspect> suspects_;
  std::array<std::vector<std::pair<int, int>>, kMaxHaplotypes>
      known_;                                              ///< by haplotype: genotype, index in `suspects_`
  std::vector<std::pair<u64, std::size_t>> known_groups_;  ///< differences, start in `sets_`
};

}  // namespace plait::genotype
