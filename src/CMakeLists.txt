add_library(plait_io STATIC
  io/alignment_file.cpp
  io/line_reader.cpp
  io/pending_file.cpp
  io/read_loader.cpp
  io/reference.cpp
  io/vcf_lines.cpp
  io/vcf_text.cpp
  io/vcf_writer.cpp
)
target_link_libraries(plait_io PUBLIC plait_types PRIVATE PkgConfig::HTS spdlog::spdlog)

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
  backend/batch_builder.cpp
  backend/cpu_device.cpp
  backend/evidence.cpp
  backend/read_picker.cpp
)
target_link_libraries(plait_backend PUBLIC plait_callers plait_io PRIVATE plait_graph)

add_library(plait_schedule STATIC
  schedule/pipeline.cpp
  schedule/progress.cpp
  schedule/resources.cpp
  schedule/run_report.cpp
  schedule/tile_caller.cpp
  schedule/tile_planner.cpp
)
target_link_libraries(plait_schedule
  PUBLIC plait_backend
  PRIVATE plait_windows nlohmann_json::nlohmann_json spdlog::spdlog TBB::tbb
)

add_library(plait_eval STATIC
  eval/annotated_vcf.cpp
  eval/call_reader.cpp
  eval/call_set.cpp
  eval/counts.cpp
  eval/matcher.cpp
  eval/piece.cpp
  eval/replay.cpp
  eval/strata.cpp
  eval/tally.cpp
  eval/verdicts.cpp
)
target_link_libraries(plait_eval PUBLIC plait_io Boost::headers PRIVATE plait_regions spdlog::spdlog TBB::tbb)

add_library(plait_report STATIC
  report/chart.cpp
  report/eval_page.cpp
  report/eval_text.cpp
  report/happy_files.cpp
  report/html.cpp
)
target_link_libraries(plait_report PUBLIC plait_eval PRIVATE nlohmann_json::nlohmann_json spdlog::spdlog)

add_library(plait_jobs STATIC
  jobs/call_job.cpp
  jobs/eval_job.cpp
)
target_link_libraries(plait_jobs PUBLIC plait_report plait_schedule PRIVATE plait_gpu plait_regions spdlog::spdlog TBB::tbb)

add_executable(plait cli/call_command.cpp cli/eval_command.cpp cli/main.cpp)
target_link_libraries(plait PRIVATE plait_jobs CLI11::CLI11 spdlog::spdlog)
# The command line does no heavy work, and CLI11 is slow to optimise.
target_compile_options(plait PRIVATE -O1)
