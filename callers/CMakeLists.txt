add_library(plait_callers STATIC
  annotations.cpp
  error_model.cpp
  fragments.cpp
  genotyper.cpp
  haplotype_sets.cpp
  likelihoods.cpp
  pair_hmm_simd.cpp
  phasing.cpp
  reconcile.cpp
  site_posteriors.cpp
  sites.cpp
  statistics.cpp
  support.cpp
)
target_link_libraries(plait_callers PUBLIC plait_types PRIVATE Boost::headers PkgConfig::HWY)
