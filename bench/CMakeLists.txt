add_executable(plait-repeat-slice repeat_slice.cpp)
target_link_libraries(plait-repeat-slice PRIVATE plait_alignments plait_fasta plait_regions plait_threads CLI11::CLI11)

add_executable(plait-make-call-sets make_call_sets.cpp)
target_link_libraries(plait-make-call-sets PRIVATE plait_flags spdlog::spdlog)

add_executable(plait-make-hard-slice make_hard_slice.cpp)
target_link_libraries(plait-make-hard-slice PRIVATE plait_fasta plait_simulator)

add_executable(plait-make-long-reads make_long_reads.cpp long_reads/measure.cpp long_reads/read_errors.cpp
                                     long_reads/real_set.cpp long_reads/slip_counts.cpp)
target_link_libraries(plait-make-long-reads PRIVATE plait_fasta plait_hts plait_regions plait_simulator CLI11::CLI11
                                                    spdlog::spdlog)

add_executable(plait-time-pair-hmm time_pair_hmm.cpp)
target_link_libraries(plait-time-pair-hmm PRIVATE plait_gpu plait_pairs)
