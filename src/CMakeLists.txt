plait_folder(threads LINKS TBB::tbb)

# File formats. They know nothing of calling.
plait_folder(io/hts LINKS PkgConfig::HTS)
# Under clang, htslib's header would store numbers through misaligned pointers.
target_compile_definitions(plait_hts INTERFACE HTS_ALLOW_UNALIGNED=0)
plait_folder(io/files USES hts LINKS PkgConfig::DEFLATE PkgConfig::ISAL spdlog::spdlog)
plait_folder(io/text USES files LINKS PkgConfig::ICU)
plait_folder(io/fasta USES text)
plait_folder(io/alignments USES text threads)
plait_folder(io/vcf USES text)
plait_folder(io/regions USES vcf)
plait_folder(io/gvcf_input USES vcf)

# From files of reads to files of records.
plait_folder(load USES alignments cram fasta LINKS Boost::headers)
plait_folder(output USES alignments records vcf LINKS nlohmann_json::nlohmann_json PkgConfig::EDLIB)
plait_folder(options USES cohort fasta gpu output regions threads LINKS CLI11::CLI11)
plait_folder(learning USES learn load long_reads stages threads)
plait_folder(report LINKS nlohmann_json::nlohmann_json spdlog::spdlog)
plait_folder(qc USES device learning regions report)
plait_folder(tiles USES options qc)
plait_folder(engine USES tiles)

# The commands, and what they share.
plait_folder(compare USES fasta regions threads LINKS Boost::headers)
plait_folder(commands/call USES engine)
plait_folder(commands/recall USES engine)
plait_folder(commands/explain USES engine)
plait_folder(commands/joint USES engine gvcf_input)
plait_folder(commands/eval USES compare report LINKS CLI11::CLI11 nlohmann_json::nlohmann_json)
plait_folder(commands/gather_qc USES qc LINKS CLI11::CLI11)
plait_folder(commands/gatk USES text)
plait_folder(api USES call eval joint)
plait_folder(cli USES api explain gather_qc gatk recall)
# The library does not need these, and CLI11 is slow to optimise.
file(GLOB command_lines options/command_line.cpp commands/*/command.cpp commands/eval/happy_flags.cpp)
set_source_files_properties(${command_lines} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<IF:$<BOOL:${PLAIT_SANITIZE}>,-O0,-O1>)
set_source_files_properties(cli/build_facts.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "PLAIT_COMMIT=\"${PLAIT_COMMIT}\";PLAIT_BACK_ENDS=\"${PLAIT_BACK_ENDS}\"")

# What is installed: the same code, of which only the functions of include/plait/ can be seen.
add_library(plait_library SHARED $<TARGET_OBJECTS:plait_api>)
target_link_libraries(plait_library PRIVATE plait_api)
target_link_options(plait_library PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(plait_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(plait_library INTERFACE cxx_std_20)
set_target_properties(plait_library PROPERTIES OUTPUT_NAME plait EXPORT_NAME plait VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(plait::plait ALIAS plait_library)

add_executable(plait cli/main.cpp)
target_link_libraries(plait PRIVATE plait_cli)

add_executable(plait-describe cli/describe.cpp)
target_link_libraries(plait-describe PRIVATE plait_cli)
set(descriptions ${PROJECT_BINARY_DIR}/plait.1 ${PROJECT_BINARY_DIR}/plait.bash)
add_custom_command(OUTPUT ${descriptions} COMMAND plait-describe ${descriptions} DEPENDS plait-describe VERBATIM)
add_custom_target(plait_descriptions ALL DEPENDS ${descriptions})

# These do no heavy work, and their libraries are slow to optimise. -O0 would slow the others too: the linker keeps the
# first copy of each template.
set(light_targets plait plait-describe plait_api plait_call plait_cli plait_explain plait_gather_qc plait_gatk plait_options plait_qc plait_report)
if(PLAIT_SANITIZE)
  set_property(TARGET ${light_targets} plait_eval plait_recall APPEND PROPERTY COMPILE_OPTIONS -O0)
  # So here a program gets the optimised libraries before its own objects, which makes it up to twice as fast.
  set(optimised graph stages pairhmm genotype records cohort fractions callable gvcf_input device load learn long_reads learning text vcf compare phase tiles engine)
  list(TRANSFORM optimised REPLACE .+ "$<TARGET_FILE:plait_\\0>")
  add_library(plait_optimised_first INTERFACE)
  target_link_options(plait_optimised_first INTERFACE LINKER:--whole-archive ${optimised} LINKER:--no-whole-archive)
  target_link_libraries(plait PRIVATE plait_optimised_first)
else()
  set_property(TARGET ${light_targets} APPEND PROPERTY COMPILE_OPTIONS -O1)
endif()
