plait_folder(reads)
plait_folder(flate)
plait_folder(bam USES flate reads LINKS PkgConfig::HWY)
plait_folder(codecs USES bam)
plait_folder(cram USES codecs LINKS PkgConfig::DEFLATE)
plait_folder(model)
plait_folder(learn USES model reads LINKS Boost::headers)
plait_folder(long_reads USES learn)
plait_folder(stages USES model reads)
plait_folder(pairhmm USES stages LINKS PkgConfig::HWY)
plait_folder(fragments USES model pairhmm)
plait_folder(genotype USES fragments)
plait_folder(records USES genotype LINKS Boost::headers)
plait_folder(phase LINKS Boost::headers)
plait_folder(calls USES phase records)
plait_folder(gvcf USES records)
plait_folder(cohort USES gvcf)
plait_folder(fractions USES records)
plait_folder(callable USES gvcf)
plait_folder(device USES callable calls cram fractions graph)

# Highway makes each of these include itself, once for each instruction set.
set_source_files_properties(bam/packed_bases.cpp pairhmm/pair_hmm_simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Without trapping maths, a row's conditional constants become vector blends, and no value changes. Under the
# sanitizers, less than -O3 is too slow to test.
set_source_files_properties(pairhmm/pair_hmm_simd.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
# The functions that pass vectors are always inlined, so it does not matter that AVX2 passes them differently.
target_compile_options(plait_fragments PRIVATE -Wno-psabi)
