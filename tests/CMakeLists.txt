find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

add_library(plait_simulator STATIC support/data_set.cpp support/genomes.cpp support/long_read_profile.cpp
                                   support/long_read_sequencer.cpp support/long_reads.cpp support/repeat_sites.cpp
                                   support/simulator.cpp)
target_link_libraries(plait_simulator PUBLIC plait_flags PRIVATE plait_hts)

add_library(plait_pairs STATIC support/pairs.cpp)
target_link_libraries(plait_pairs PUBLIC plait_device PRIVATE plait_text)

add_executable(plait-make-sample tools/make_sample.cpp)
target_link_libraries(plait-make-sample PRIVATE plait_simulator)

# Every build compiles the fuzzer's targets, so that they keep up with the code.
add_library(plait_fuzz_targets OBJECT fuzz/fuzz.cpp)
target_link_libraries(plait_fuzz_targets PUBLIC plait_api plait_explain plait_gatk plait_recall)
if(PLAIT_FUZZ)
  add_executable(plait-fuzz)
  target_link_libraries(plait-fuzz PRIVATE plait_fuzz_targets -fsanitize=fuzzer)
else()
  target_compile_options(plait_fuzz_targets PRIVATE -O0)
endif()

file(GLOB_RECURSE tests CONFIGURE_DEPENDS *_test.cpp)
add_executable(plait-tests ${tests} support/calling.cpp support/comparing.cpp support/corruption.cpp support/environment.cpp
                           support/file_server.cpp support/program.cpp support/windows.cpp)
target_link_libraries(plait-tests PRIVATE plait_api plait_explain plait_oracle plait_pairs plait_recall plait_simulator
                                          GTest::gmock_main)
set_source_files_properties(support/environment.cpp PROPERTIES
  COMPILE_DEFINITIONS PLAIT_SAMPLE_FOLDER="${PROJECT_SOURCE_DIR}/test_data")
# Tests spend their time in the libraries, so they are built for a quick compile.
target_compile_options(plait-tests PRIVATE -O0)
target_link_libraries(plait-tests PRIVATE $<TARGET_NAME_IF_EXISTS:plait_optimised_first>)
add_dependencies(plait-tests plait)
gtest_discover_tests(plait-tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 1200)
