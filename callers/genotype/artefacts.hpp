#pragma once
// Explains reads that a haplotype genotype does not predict: mismapping, contamination, stutter, shared sequencing
// errors or skewed allele balance (docs/model.md, "Artefacts"). Each explanation mixes an artefact haplotype into a
// genotype at some fraction, and adds to that genotype's posterior.
//
// The search is greedy, and takes one artefact per round. A genotype's haplotypes are its members, and the others are
// outsiders. Outsiders are explained first. Otherwise they would make a heterozygous genotype fit badly at high depth,
// and any artefact that happened to cover them would win.

#include <limits>
#include <vector>

#include "callers/genotype/allele_support.hpp"
#include "callers/genotype/contaminant.hpp"
#include "callers/genotype/posteriors.hpp"
#include "callers/model/copy_number.hpp"
#include "callers/model/locus_stutter.hpp"
#include "callers/model/model_parts.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::genotype {

/// A floor that keeps the logarithm of a copy-number posterior finite.
inline constexpr double kMinCopyNumberPosterior = 1e-9;

/// The sample has `genotype`, but a fraction `share` of the fragments in `group` show `artefact_haplotype` instead.
struct Artefact {
  enum class Group : u8 { kAll, kForward, kReverse, kReadEnds };

  int genotype = 0;
  int artefact_haplotype = 0;
  Group group = Group::kAll;  ///< kAll for every cause but a shared error
  double share = 0;
  VcfFilter cause = VcfFilter::kForeignReads;
  bool is_accepted = true;  ///< false for the best explanation that the search did not accept
};

/// Reuses its memory from window to window.
class ArtefactSearch {
 public:
  ArtefactSearch(const model::ErrorModel& model, model::ModelParts parts) : model_(&model), parts_(parts) {}

  /// Adds to the posteriors of the genotypes near the sample's best. Appends the accepted artefacts to `found`, then
  /// the best one not accepted. Returns the log10 likelihood of the best genotype, summed over its explanations.
  double search(const ScoredWindow& window, const Fragments& fragments, int sample,
                const model::HaplotypePriors& priors, GenotypePosteriors& posteriors, std::vector<Artefact>& found,
                const model::CopyNumberEvidence& copy_number = {}, const Contaminant& contaminant = {});

 private:
  /// A fragment's values for one genotype and one artefact haplotype.
  struct FragmentView {
    double on_genotype;  ///< its likelihood, with the artefacts taken so far
    double gain;         ///< the change in that, per unit of the artefact's fraction
    u8 mapq;
    bool favours_artefact;
    /// Only shared errors need these two, so `load_groups` sets them.
    bool reverse;
    bool near_end;
  };

  enum class Pass : u8 { kOutsiders, kMembers };

  struct Causes {
    bool unbiased;
    bool shared_errors;
  };

  struct Explanation {
    Artefact artefact;
    double log10_cost = 0;
    double log10_posterior = -std::numeric_limits<double>::infinity();
    bool is_third_chromosome = false;  ///< the haplotype is true, and not an artefact
  };

  static bool is_in_group(const FragmentView& view, const Artefact& artefact);
  void load_views(int genotype, int artefact_haplotype);
  /// Sets what `is_in_group` needs, from the fragment's read over the differences. Returns what it shows there.
  ReadAtEvent load_group(int fragment);
  void load_groups();
  /// The likelihood of `views_` for each of `fractions`, in place of the artefact's own `share`.
  template <std::size_t kCount>
  [[nodiscard]] std::array<double, kCount> log10_likelihoods(const Artefact& artefact,
                                                             std::array<double, kCount> fractions) const;
  [[nodiscard]] double mapq_trust() const;
  [[nodiscard]] double log10_odds_of_tenth(bool only_adds_alleles) const;
  [[nodiscard]] u64 events_of(int genotype) const;
  [[nodiscard]] bool only_drops_a_member(int genotype) const;
  /// The fraction of all reads that stutter would turn from the genotype's members into the artefact haplotype.
  double expected_stutter(const Artefact& artefact);
  void add(const Artefact& artefact, double log10_cost, double likelihood, bool is_third_chromosome = false);
  void try_unbiased_causes(Artefact artefact, u64 novel, double log10_alleles);
  void try_third_chromosome(Artefact artefact, double log10_odds, double likelihood);
  void try_shared_errors(Artefact artefact);
  void try_artefact_haplotype(Artefact artefact, Causes tried);
  /// For each haplotype, the fragments that favour it over the current genotype and the artefacts taken so far.
  [[nodiscard]] std::array<int, kMaxHaplotypes> count_favouring() const;
  void try_haploid_swaps();
  void try_replacements(Pass pass);
  /// Takes `best_` if it beats the current explanation. Returns false if the search ends here.
  bool advance(std::vector<Artefact>& found);

  const model::ErrorModel* model_;
  model::ModelParts parts_;
  const ScoredWindow* window_ = nullptr;
  const Fragments* fragments_ = nullptr;
  const HaplotypeGenotypes* genotypes_ = nullptr;
  const model::HaplotypePriors* priors_ = nullptr;
  GenotypePosteriors* posteriors_ = nullptr;
  model::CopyNumberEvidence copy_number_;
  int sample_ = 0;
  int current_ = 0;                ///< the best genotype so far
  double log10_current_ = 0;       ///< its posterior with the artefacts taken so far
  u64 taken_ = 0;                  ///< a mask of their artefact haplotypes
  u64 required_events_ = 0;        ///< the genotype's events that they have without paying a prior
  std::vector<Mixture> mixtures_;  ///< their effect on each fragment
  Mixture overall_;                ///< their effect on the number of duplicated bases
  double foreign_fraction_ = 0;
  double log10_scale_ = 0;  ///< turns prior times likelihood into a posterior, and includes their priors
  std::array<int, kMaxHaplotypes> favouring_{};
  std::vector<FragmentView> views_;
  u64 differences_ = 0;  ///< the events in which the artefact haplotype differs from the nearest member
  std::vector<int> members_;
  GenotypeLikelihoods likelihoods_;
  std::vector<double> rescored_;
  model::LocusStutter stutter_;
  Explanation best_;
};

}  // namespace plait::genotype
