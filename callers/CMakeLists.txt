add_library(plait_callers STATIC
  annotations.cpp
  artefacts.cpp
  error_model.cpp
  fragments.cpp
  genotyper.cpp
  haplotype_sets.cpp
  learnt_model.cpp
  likelihoods.cpp
  pair_hmm_simd.cpp
  phasing.cpp
  reconcile.cpp
  site_posteriors.cpp
  site_window.cpp
  sites.cpp
  slippage_fit.cpp
  statistics.cpp
  support.cpp
  typical_depth.cpp
)
target_link_libraries(plait_callers PUBLIC plait_types PRIVATE Boost::headers PkgConfig::HWY)
