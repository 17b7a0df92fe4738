#pragma once

#include "callers/fragments/haplotype_genotypes.hpp"
#include "callers/model/haplotype_priors.hpp"

namespace plait::fragments {

/// A sample's view of a window, before any posterior.
struct SampleWindow {
  const ScoredWindow* window = nullptr;
  const model::SampleRates* rates = nullptr;
  Fragments fragments;
  HaplotypeGenotypes genotypes;
  model::HaplotypePriors priors;
  const Wide* genotype_priors = nullptr;  ///< by haplotype genotype
};

}  // namespace plait::fragments
