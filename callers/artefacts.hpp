#pragma once
// Other explanations for the reads of a called haplotype: they come from elsewhere, or share an error.

#include <limits>
#include <vector>

#include "callers/haplotype_sets.hpp"
#include "callers/model_parts.hpp"

namespace plait {

/// The sample has `set`, and a share of some group of its fragments shows the haplotype `intruder` instead.
struct Artefact {
  enum class Group : u8 { kAll, kForward, kReverse, kReadEnds };

  int sample = 0;
  int set = 0;
  int intruder = 0;
  Group group = Group::kAll;  ///< any may be foreign; errors sit in one of the others
  double share = 0;
};

/// Keeps its working memory from window to window.
class ArtefactSearch {
 public:
  ArtefactSearch(const LearntModel& model, ModelParts parts) : model_(&model), parts_(parts) {}

  /// Adds to the posteriors of the sets near the sample's best one, and appends the artefacts that beat it.
  void weigh(const ScoredWindow& window, const Fragments& fragments, int sample, HaplotypeSets& sets,
             std::vector<Artefact>& found);

 private:
  /// A fragment's likelihood is `own` times the mean on the set's members, plus `other`.
  struct Mixture {
    double own = 1;
    double other = 0;
  };

  /// A fragment, as one intruder into one set sees it.
  struct View {
    double on_set;
    double on_intruder;
    u8 mapq;
    bool reverse;
    bool near_end;
    bool favours_intruder;
    Sighting sighting;
  };

  struct Candidate {
    Artefact artefact;
    double log10_cost = 0;
    double log10_posterior = -std::numeric_limits<double>::infinity();
  };

  static bool is_in_group(const View& view, const Artefact& artefact);
  void look(int set, int intruder);
  /// With each of the shares in place of the artefact's own.
  template <std::size_t kCount>
  [[nodiscard]] std::array<double, kCount> log10_likelihoods(const Artefact& artefact,
                                                             std::array<double, kCount> shares) const;
  void try_share(const Artefact& artefact, double log10_cost, double likelihood);
  void try_foreign_reads(Artefact artefact, double log10_alleles);
  void try_shared_errors(Artefact artefact);
  void try_intruder(Artefact artefact);
  void try_neighbours(int sample);
  void accept(const Candidate& candidate);

  const LearntModel* model_;
  ModelParts parts_;
  const ScoredWindow* window_ = nullptr;
  const Fragments* fragments_ = nullptr;
  HaplotypeSets* sets_ = nullptr;
  Range own_;
  int from_ = 0;                   ///< the best set so far
  std::vector<Mixture> mixtures_;  ///< with the artefacts accepted so far
  double log10_scale_ = 0;         ///< from prior times likelihood to posterior, with the costs of those
  std::vector<View> views_;
  u64 differences_ = 0;  ///< the events in which the intruder differs from the nearest member
  std::vector<int> members_;
  Candidate best_;
};

}  // namespace plait
