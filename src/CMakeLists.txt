add_library(plait_io STATIC
  io/alignment_file.cpp
  io/alignment_index.cpp
  io/bam_writer.cpp
  io/bgzf_blocks.cpp
  io/block_loader.cpp
  io/block_text.cpp
  io/checksum.cpp
  io/fasta_index.cpp
  io/header_fields.cpp
  io/interruption.cpp
  io/known_variants.cpp
  io/line_reader.cpp
  io/model_header.cpp
  io/omitted_fields.cpp
  io/packed_bases.cpp
  io/patch_lock.cpp
  io/path_checks.cpp
  io/path_list.cpp
  io/pending_file.cpp
  io/read_census.cpp
  io/read_files.cpp
  io/read_loader.cpp
  io/read_spool.cpp
  io/record_cursor.cpp
  io/record_packer.cpp
  io/reference.cpp
  io/remote_file.cpp
  io/scratch_folder.cpp
  io/table_cells.cpp
  io/vcf_columns.cpp
  io/vcf_header.cpp
  io/vcf_index.cpp
  io/vcf_lines.cpp
  io/vcf_packer.cpp
  io/vcf_text.cpp
  io/vcf_writer.cpp
)
target_link_libraries(plait_io PUBLIC plait_types PRIVATE plait_callers PkgConfig::DEFLATE PkgConfig::HTS PkgConfig::HWY PkgConfig::ISAL spdlog::spdlog)
# Under clang, htslib's header would store numbers through misaligned pointers.
target_compile_definitions(plait_io PUBLIC HTS_ALLOW_UNALIGNED=0)
# It includes itself, once for each instruction set.
set_source_files_properties(io/packed_bases.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(plait_regions STATIC
  regions/intervals.cpp
)
target_link_libraries(plait_regions PUBLIC plait_types PRIVATE plait_io spdlog::spdlog)

add_library(plait_windows STATIC
  windows/cutter.cpp
)
target_link_libraries(plait_windows PUBLIC plait_types)

add_library(plait_backend STATIC
  backend/backend.cpp
  backend/candidates.cpp
  backend/cell_counter.cpp
  backend/cpu_device.cpp
  backend/host_steps.cpp
  backend/realignment.cpp
  backend/repeat_counter.cpp
)
target_link_libraries(plait_backend PUBLIC plait_callers plait_io PRIVATE plait_bam_reader plait_graph PkgConfig::EDLIB)

add_library(plait_schedule STATIC
  schedule/given_records.cpp
  schedule/gvcf_writer.cpp
  schedule/learning.cpp
  schedule/pipeline.cpp
  schedule/progress.cpp
  schedule/resources.cpp
  schedule/run_report.cpp
  schedule/segment_writer.cpp
  schedule/shards.cpp
  schedule/stretches.cpp
  schedule/tile_caller.cpp
  schedule/tile_planner.cpp
  schedule/usable_reads.cpp
)
target_link_libraries(plait_schedule
  PUBLIC plait_backend
  PRIVATE plait_windows nlohmann_json::nlohmann_json spdlog::spdlog TBB::tbb
)

add_library(plait_settings STATIC
  settings/call_settings.cpp
  settings/given_alleles.cpp
  settings/ploidies.cpp
  settings/settings_header.cpp
)
target_link_libraries(plait_settings PUBLIC plait_callers plait_io PRIVATE plait_graph_model plait_regions spdlog::spdlog)

add_library(plait_recall STATIC
  recall/changes.cpp
  recall/old_file.cpp
  recall/patched_header.cpp
  recall/splicer.cpp
)
target_link_libraries(plait_recall PUBLIC plait_io PRIVATE spdlog::spdlog)

add_library(plait_gatk STATIC
  gatk/annotations.cpp
  gatk/arguments.cpp
  gatk/options.cpp
)
target_link_libraries(plait_gatk PUBLIC plait_types PRIVATE plait_io spdlog::spdlog)

add_library(plait_eval STATIC
  eval/annotated_vcf.cpp
  eval/call_reader.cpp
  eval/call_set.cpp
  eval/counts.cpp
  eval/matcher.cpp
  eval/misses.cpp
  eval/piece.cpp
  eval/provenance.cpp
  eval/replay.cpp
  eval/strata.cpp
  eval/tally.cpp
  eval/verdicts.cpp
)
target_link_libraries(plait_eval PUBLIC plait_io Boost::headers PRIVATE plait_regions spdlog::spdlog TBB::tbb)

add_library(plait_explain STATIC
  explain/findings.cpp
  explain/graph_dot.cpp
  explain/pileup.cpp
  explain/site_query.cpp
  explain/story.cpp
  explain/verdict.cpp
)
target_link_libraries(plait_explain PUBLIC plait_graph_model plait_schedule PRIVATE spdlog::spdlog)

add_library(plait_report STATIC
  report/chart.cpp
  report/eval_page.cpp
  report/eval_record.cpp
  report/eval_text.cpp
  report/explain_page.cpp
  report/happy_files.cpp
  report/html.cpp
  report/window_picture.cpp
)
target_link_libraries(plait_report PUBLIC plait_eval plait_explain PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)

add_library(plait_jobs STATIC
  jobs/call_job.cpp
  jobs/call_run.cpp
  jobs/call_setup.cpp
  jobs/eval_job.cpp
  jobs/explain_job.cpp
  jobs/recall_job.cpp
  jobs/reference_checks.cpp
  jobs/run_options.cpp
  jobs/window_files.cpp
)
target_link_libraries(plait_jobs
  PUBLIC plait_report plait_schedule plait_settings
  PRIVATE plait_gpu plait_recall plait_regions spdlog::spdlog TBB::tbb
)

add_library(plait_api STATIC api/call.cpp api/compare.cpp)
target_link_libraries(plait_api PUBLIC plait_types PRIVATE plait_jobs spdlog::spdlog)

# What is installed: the same code, of which only the functions of include/plait/ can be seen.
add_library(plait_library SHARED $<TARGET_OBJECTS:plait_api>)
target_link_libraries(plait_library PRIVATE plait_api)
target_link_options(plait_library PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(plait_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_compile_features(plait_library INTERFACE cxx_std_20)
set_target_properties(plait_library PROPERTIES OUTPUT_NAME plait EXPORT_NAME plait VERSION ${PROJECT_VERSION} SOVERSION 0)
add_library(plait::plait ALIAS plait_library)

add_library(plait_cli STATIC
  cli/build_facts.cpp
  cli/call_command.cpp
  cli/commands.cpp
  cli/devices_command.cpp
  cli/eval_command.cpp
  cli/explain_command.cpp
  cli/happy_flags.cpp
  cli/request_options.cpp
)
target_link_libraries(plait_cli PUBLIC plait_jobs CLI11::CLI11 spdlog::spdlog PRIVATE plait_api plait_gpu)
set_source_files_properties(cli/build_facts.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON
  COMPILE_DEFINITIONS "PLAIT_COMMIT=\"${PLAIT_COMMIT}\";PLAIT_BACK_ENDS=\"${PLAIT_BACK_ENDS}\"")

add_executable(plait cli/main.cpp)
target_link_libraries(plait PRIVATE plait_cli plait_gatk)

add_executable(plait-describe cli/describe.cpp)
target_link_libraries(plait-describe PRIVATE plait_cli)
set(descriptions ${PROJECT_BINARY_DIR}/plait.1 ${PROJECT_BINARY_DIR}/plait.bash)
add_custom_command(OUTPUT ${descriptions} COMMAND plait-describe ${descriptions} DEPENDS plait-describe VERBATIM)
add_custom_target(plait_descriptions ALL DEPENDS ${descriptions})

# These do no heavy work, and their libraries are slow to optimise. -O0 would slow the others too: the linker keeps the
# first copy of each template.
set(light_targets plait plait-describe plait_api plait_cli plait_explain plait_gatk plait_settings)
if(PLAIT_SANITIZE)
  set_property(TARGET ${light_targets} plait_jobs plait_recall APPEND PROPERTY COMPILE_OPTIONS -O0)
  # So here a program gets the optimised libraries before its own objects, which makes it up to twice as fast.
  set(optimised plait_graph plait_callers plait_backend plait_io plait_eval plait_schedule plait_report)
  list(TRANSFORM optimised REPLACE .+ "$<TARGET_FILE:\\0>")
  add_library(plait_optimised_first INTERFACE)
  target_link_options(plait_optimised_first INTERFACE LINKER:--whole-archive ${optimised} LINKER:--no-whole-archive)
  target_link_libraries(plait PRIVATE plait_optimised_first)
else()
  set_property(TARGET ${light_targets} APPEND PROPERTY COMPILE_OPTIONS -O1)
endif()
target_compile_options(plait_report PRIVATE -O1)
