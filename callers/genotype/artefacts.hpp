#pragma once
// Explanations for reads that a set of haplotypes does not predict: they come from elsewhere, share an error, have
// slipped, or are the sample's own in another share than a half.
//
// The search is greedy. Each step adds one artefact, and every explanation that it looks at adds to a set's posterior.
// Haplotypes outside the set are dealt with first. Otherwise they would make a heterozygote fit badly at great depth,
// and any artefact that happened to cover them would win.

#include <limits>
#include <vector>

#include "callers/genotype/allele_support.hpp"
#include "callers/genotype/posteriors.hpp"
#include "callers/model/copy_number.hpp"
#include "callers/model/locus_stutter.hpp"
#include "callers/model/model_parts.hpp"
#include "plait/detail/types/variant.hpp"

namespace plait::genotype {

/// The sample has `genotype`, and a share of some group of its fragments shows the haplotype `artefact_haplotype`
/// instead.
struct Artefact {
  enum class Group : u8 { kAll, kForward, kReverse, kReadEnds };

  int sample = 0;
  int genotype = 0;
  int artefact_haplotype = 0;
  Group group = Group::kAll;  ///< shared errors sit in one of the others
  double share = 0;
  VcfFilter cause = VcfFilter::kForeignReads;
  bool is_taken = true;  ///< false for the best of those that did not beat the explanation without them
};

/// Keeps its working memory from window to window.
class ArtefactSearch {
 public:
  ArtefactSearch(const model::ErrorModel& model, model::ModelParts parts) : model_(&model), parts_(parts) {}

  /// Adds to the posteriors of the sets near the sample's best one, and appends the artefacts that it took, then the
  /// best that it did not. Returns log10 of the fragments' likelihood on the best set, with all its explanations.
  double weigh(const ScoredWindow& window, const Fragments& fragments, int sample, const model::HaplotypePriors& priors,
               GenotypePosteriors& posteriors, std::vector<Artefact>& found,
               const model::CopyNumberEvidence& copies = {});

 private:
  /// A fragment, as one intruder into one set sees it.
  struct View {
    double on_set;  ///< with the artefacts taken so far
    double gain;    ///< what it gains for each share that the intruder takes from the set
    u8 mapq;
    bool reverse;
    bool near_end;
    bool favours_artefact;
    ReadAtEvent at_event;
  };

  enum class Stage : u8 { kOutsiders, kMembers };

  struct Explanations {
    bool any_reads;
    bool shared_errors;
  };

  struct Candidate {
    Artefact artefact;
    double log10_cost = 0;
    double log10_posterior = -std::numeric_limits<double>::infinity();
    bool is_own = false;  ///< the intruder is a third chromosome, and no artefact
  };

  static bool is_in_group(const View& view, const Artefact& artefact);
  void look(int genotype, int artefact_haplotype);
  /// With each of the shares in place of the artefact's own.
  template <std::size_t kCount>
  [[nodiscard]] std::array<double, kCount> log10_likelihoods(const Artefact& artefact,
                                                             std::array<double, kCount> shares) const;
  [[nodiscard]] double mapq_trust() const;
  [[nodiscard]] bool only_drops_a_member(int genotype) const;
  /// The share of all reads that would slip from the set's members to the intruder.
  double expected_stutter(const Artefact& artefact);
  void add(const Artefact& artefact, double log10_cost, double likelihood, bool is_own = false);
  void try_any_reads(Artefact artefact, u64 novel, double log10_alleles);
  void try_third_chromosome(Artefact artefact, double log10_odds, double likelihood);
  void try_shared_errors(Artefact artefact);
  void try_artefact_haplotype(Artefact artefact, Explanations tried);
  /// By haplotype: the fragments that favour it over the best set and the intruders taken so far.
  [[nodiscard]] std::array<int, kMaxHaplotypes> count_favouring() const;
  void try_outsiders();
  void try_replacements(Stage stage);
  /// Takes the best candidate if it beats the explanation so far. False if the search cannot go on from it.
  bool advance(std::vector<Artefact>& found);

  const model::ErrorModel* model_;
  model::ModelParts parts_;
  const ScoredWindow* window_ = nullptr;
  const Fragments* fragments_ = nullptr;
  const HaplotypeGenotypes* genotypes_ = nullptr;
  const model::HaplotypePriors* priors_ = nullptr;
  GenotypePosteriors* posteriors_ = nullptr;
  model::CopyNumberEvidence copies_;
  int sample_ = 0;
  Range own_;
  int from_ = 0;                   ///< the best set so far
  double log10_from_ = 0;          ///< the posterior of that set with the artefacts taken so far
  u64 taken_ = 0;                  ///< the intruders of those
  u64 relied_on_ = 0;              ///< the set's events that those have not paid for
  std::vector<Mixture> mixtures_;  ///< with them
  Mixture overall_;                ///< the same for the duplicated bases of a haplotype
  double foreign_share_ = 0;
  double log10_scale_ = 0;  ///< from prior times likelihood to posterior, with their costs
  std::array<int, kMaxHaplotypes> favouring_{};
  std::vector<View> views_;
  u64 differences_ = 0;  ///< the events in which the intruder differs from the nearest member
  std::vector<int> members_;
  GenotypeLikelihoods likelihoods_;
  std::vector<double> rescored_;
  model::LocusStutter stutter_;
  Candidate best_;
};

}  // namespace plait::genotype
