find_package(GTest REQUIRED CONFIG)
include(GoogleTest)

add_library(plait_simulator STATIC support/data_set.cpp support/genomes.cpp support/simulator.cpp)
target_link_libraries(plait_simulator PUBLIC plait_types PRIVATE PkgConfig::HTS)

add_library(plait_pairs STATIC support/pairs.cpp)
target_link_libraries(plait_pairs PUBLIC plait_callers PRIVATE plait_io)

add_executable(plait-make-sample tools/make_sample.cpp)
target_link_libraries(plait-make-sample PRIVATE plait_simulator)

# Every build compiles the fuzzer's targets, so that they keep up with the code.
add_library(plait_fuzz_targets OBJECT fuzz/fuzz.cpp)
target_link_libraries(plait_fuzz_targets PUBLIC plait_gatk plait_jobs PkgConfig::DEFLATE PkgConfig::HTS spdlog::spdlog)
if(PLAIT_FUZZ)
  add_executable(plait-fuzz)
  target_link_libraries(plait-fuzz PRIVATE plait_fuzz_targets -fsanitize=fuzzer)
else()
  target_compile_options(plait_fuzz_targets PRIVATE -O0)
endif()

add_executable(plait-tests
  callers/error_model_test.cpp
  callers/genotyper_test.cpp
  callers/pair_hmm_test.cpp
  callers/reads_test.cpp
  callers/statistics_test.cpp
  gpu/agreement_test.cpp
  gpu/inflate_test.cpp
  graph/assembler_test.cpp
  graph/event_test.cpp
  graph/model_agreement_test.cpp
  src/accuracy_test.cpp
  src/api_test.cpp
  src/calls_test.cpp
  src/collapsed_copies_test.cpp
  src/command_line_test.cpp
  src/corruption_test.cpp
  src/cutter_test.cpp
  src/device_reader_test.cpp
  src/eval_command_test.cpp
  src/eval_flags_test.cpp
  src/eval_giab_test.cpp
  src/eval_property_test.cpp
  src/eval_report_test.cpp
  src/eval_test.cpp
  src/explain_test.cpp
  src/faults_test.cpp
  src/format_samples_test.cpp
  src/gatk_test.cpp
  src/given_sites_test.cpp
  src/grid_slide_test.cpp
  src/gvcf_format_test.cpp
  src/hard_samples_test.cpp
  src/intervals_test.cpp
  src/joint_calling_test.cpp
  src/joint_genotypers_test.cpp
  src/learning_test.cpp
  src/manual_test.cpp
  src/names_test.cpp
  src/one_answer_test.cpp
  src/ordinary_reads_test.cpp
  src/ordinary_text_test.cpp
  src/overwriting_test.cpp
  src/ploidy_regions_test.cpp
  src/recall_command_test.cpp
  src/recall_test.cpp
  src/reference_confidence_test.cpp
  src/rejections_test.cpp
  src/schedule_test.cpp
  src/settings_test.cpp
  src/shards_test.cpp
  src/urls_test.cpp
  src/unusable_reads_test.cpp
  src/workflow_test.cpp
  support/calling.cpp
  support/comparing.cpp
  support/corruption.cpp
  support/environment.cpp
  support/file_server.cpp
  support/program.cpp
  support/windows.cpp
)
target_link_libraries(plait-tests PRIVATE
  plait_api plait_gpu plait_graph_model plait_jobs plait_pairs plait_regions plait_simulator plait_windows
  GTest::gmock_main nlohmann_json::nlohmann_json PkgConfig::DEFLATE PkgConfig::HTS PkgConfig::HWY spdlog::spdlog
)
set_source_files_properties(support/environment.cpp PROPERTIES
  COMPILE_DEFINITIONS PLAIT_SAMPLE_FOLDER="${PROJECT_SOURCE_DIR}/test_data")
# Tests spend their time in the libraries, so they are built for a quick compile.
target_compile_options(plait-tests PRIVATE -O0)
target_link_libraries(plait-tests PRIVATE $<TARGET_NAME_IF_EXISTS:plait_optimised_first>)
add_dependencies(plait-tests plait)
gtest_discover_tests(plait-tests NO_PRETTY_VALUES DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 1200)
