#pragma once
// Linkage disequilibrium among a cell's common alleles, learnt from the cohort itself. Haplotypes are modelled as a
// Markov tree whose edges join the most correlated alleles (Chow and Liu 1968). A sample's other sites then predict its
// genotype where it has few reads. Each sample is predicted from the haplotype counts of the others alone.

#include "callers/cohort/sample_evidence.hpp"

namespace plait::cohort {

struct LinkedAllele {
  int pos = 0;
  CopyLikelihoods likelihoods;
};

class Linkage {
 public:
  /// Only samples that are haploid at every allele, or diploid at every one, take part. `alleles` are sorted.
  Linkage(std::span<const LinkedAllele> alleles, int samples);

  /// The sample's prior of 0, 1 and 2 copies, or of 0 and 1 copy. It is empty if linkage says nothing.
  [[nodiscard]] std::span<const float> prior(int allele, int sample) const;

  /// By sample: the probability that its two chromosomes are one by descent throughout the cell, as in an inbred line.
  [[nodiscard]] std::span<const float> autozygosity() const { return autozygosity_; }

 private:
  using Triple = std::array<double, 3>;
  /// The haplotypes that have, at an allele's parent and at the allele: neither, the allele, the parent, and both.
  using Counts = std::array<float, 4>;

  struct Node {
    int allele = 0;
    int parent = -1;    ///< an earlier node, or -1 for a root
    double weight = 1;  ///< the power of its likelihoods, which is under 1 if linked neighbours share its reads
    std::array<double, 4> counts{};
  };

  /// One sample's messages at one node.
  struct Messages {
    std::array<double, 2> chance{};  ///< of the allele, on a haplotype without the parent's and with it
    std::array<Triple, 3> step{};    ///< from the parent's copies to the node's
    Triple below{};
    Triple to_parent{};
  };

  void grow_tree(std::span<const LinkedAllele> alleles, std::span<const float> dosages);
  void load_likelihoods(std::span<const LinkedAllele> alleles);
  /// Infers one sample, and replaces its part of the counts. Returns how much its dosages changed.
  double update(int sample, std::span<float> dosages);
  /// Belief propagation for two independent haplotypes, or for one. Returns the log likelihood.
  double propagate(int sample, bool is_one_haplotype, std::vector<Messages>& messages) const;
  void add_results(int sample, std::span<const Messages> messages, double share, bool is_one_haplotype);
  [[nodiscard]] std::size_t at(int sample, int index) const { return (sample * nodes_.size()) + index; }

  std::vector<int> ploidies_;  ///< by sample; 0 if it takes no part
  std::vector<Node> nodes_;
  std::vector<std::array<float, 3>> likelihoods_;  ///< [sample][node]
  std::vector<Counts> own_counts_;                 ///< [sample][node]
  std::vector<std::array<float, 3>> priors_;       ///< [sample][allele]
  std::vector<float> autozygosity_;
  double autozygous_samples_ = 0;
  int diploid_samples_ = 0;
  // One sample's working memory, by node.
  std::array<std::vector<Messages>, 2> messages_;  ///< for two haplotypes, and for one
  std::vector<Triple> posteriors_;
  std::vector<Triple> cavities_;  ///< the posteriors without the node's own likelihoods
};

}  // namespace plait::cohort
