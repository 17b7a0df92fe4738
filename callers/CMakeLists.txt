add_library(plait_callers STATIC
  alleles.cpp
  annotations.cpp
  artefacts.cpp
  collapsed_copies.cpp
  copy_number.cpp
  coverage_fit.cpp
  error_model.cpp
  fragments.cpp
  genotyper.cpp
  given_sites.cpp
  haplotype_priors.cpp
  haplotype_sets.cpp
  learnt_model.cpp
  likelihoods.cpp
  locus_slippage.cpp
  pair_hmm_simd.cpp
  phasing.cpp
  ploidy_map.cpp
  profile_fit.cpp
  reconcile.cpp
  record_likelihoods.cpp
  reference_confidence.cpp
  rejections.cpp
  site_posteriors.cpp
  site_record.cpp
  site_window.cpp
  sites.cpp
  slippage_fit.cpp
  statistics.cpp
  support.cpp
  typical_depth.cpp
  window_records.cpp
)
target_link_libraries(plait_callers PUBLIC plait_types PRIVATE Boost::headers PkgConfig::HWY)
# Lets the choices in a row's constants become blends. No value changes. Under sanitizers, less than -O3 is too slow to test.
set_source_files_properties(pair_hmm_simd.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math" SKIP_UNITY_BUILD_INCLUSION ON)
