#pragma once
// Explains reads that a haplotype genotype does not predict: mismapping, contamination, stutter, shared sequencing
// errors or skewed allele balance (docs/model.md, "Artefacts"). Each explanation mixes an artefact haplotype into a
// genotype at some fraction, and adds to that genotype's posterior.
//
// The search is greedy, and takes one artefact per round. A genotype's haplotypes are its members, and the others are
// outsiders. Outsiders are explained first. Otherwise they would make a heterozygous genotype fit badly at high depth,
// and any artefact that happened to cover them would win.

#include <vector>

#include "callers/fragments/contaminant.hpp"
#include "callers/genotype/suspects.hpp"
#include "callers/model/copy_number.hpp"
#include "callers/model/model_parts.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::genotype {

/// The sample has `genotype`, but a fraction `share` of the fragments in `group` show `artefact_haplotype` instead.
struct Artefact {
  using Group = FragmentGroup;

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
  ArtefactSearch(const model::ErrorModel& model, model::ModelParts parts) : parts_(parts), suspects_(model) {}

  /// Adds to the posteriors of the genotypes near the sample's best. Appends the accepted artefacts to `found`, then
  /// the best one not accepted. Returns the likelihood of the best genotype, summed over its explanations.
  Wide search(const ScoredWindow& window, const Fragments& fragments, int sample, const model::HaplotypePriors& priors,
              GenotypePosteriors& posteriors, std::vector<Artefact>& found,
              const model::CopyNumberEvidence& copy_number = {}, const fragments::Contaminant& contaminant = {});

 private:
  enum class Pass : u8 { kOutsiders, kMembers };

  struct Causes {
    bool unbiased;
    bool shared_errors;
  };

  struct Explanation {
    Artefact artefact;
    Wide prior;  ///< of the artefact
    Wide posterior;
    Wide to_beat;                      ///< what a better explanation must exceed
    bool is_third_chromosome = false;  ///< the haplotype is true, and not an artefact
  };

  [[nodiscard]] fragments::Admixture admixture_of(const Suspect& suspect) const;
  /// Multiplies the suspect's `likelihoods`, one for each of `shares`, by the penalty for duplicated bases.
  void pay_for_duplications(const Suspect& suspect, std::span<const double> shares, std::span<Wide> likelihoods) const;
  [[nodiscard]] u64 events_of(int genotype) const;
  /// A mask of the genotype's haplotypes.
  [[nodiscard]] u64 members_of(int genotype) const;
  /// Notes an explanation if it is the best so far, and returns its posterior. `weight` is that without the `prior`.
  Wide consider(const Artefact& artefact, Wide prior, Wide weight, bool is_third_chromosome = false);
  void try_unbiased_causes(Suspect& suspect);
  void try_third_chromosome(Artefact artefact, double prior, Wide likelihood);
  void try_shared_errors(Suspect& suspect);
  void try_artefact_haplotype(int genotype, int haplotype, Causes tried);
  void try_haploid_swaps();
  void try_replacements(Pass pass);
  /// Takes `best_` if it beats the current explanation. Returns false if the search ends here.
  bool advance(std::vector<Artefact>& found);
  void mix_in(const Artefact& artefact);
  void try_other_genotypes(const Artefact& artefact);

  model::ModelParts parts_;
  Suspects suspects_;
  const ScoredWindow* window_ = nullptr;
  const Fragments* fragments_ = nullptr;
  const HaplotypeGenotypes* genotypes_ = nullptr;
  GenotypePosteriors* posteriors_ = nullptr;
  int current_ = 0;               ///< the best genotype so far
  Wide current_posterior_;        ///< its posterior with the artefacts taken so far
  u64 taken_ = 0;                 ///< a mask of their artefact haplotypes
  u64 required_events_ = 0;       ///< the genotype's events that they have without paying a prior
  fragments::Mixtures mixtures_;  ///< their effect on each fragment
  fragments::Mixture overall_;    ///< their effect on the number of duplicated bases
  double foreign_fraction_ = 0;
  Wide scale_;  ///< turns prior times likelihood into a posterior, and includes their priors
  /// For each haplotype, the fragments that favour it over the current genotype and the artefacts taken so far.
  std::array<int, kMaxHaplotypes> favouring_{};
  std::vector<int> members_;
  std::vector<int> others_;
  std::vector<Wide> rescored_;
  Explanation best_;
};

}  // namespace plait::genotype
