add_executable(plait-repeat-slice repeat_slice.cpp)
target_link_libraries(plait-repeat-slice PRIVATE plait_io plait_regions plait_schedule CLI11::CLI11 PkgConfig::HTS)

add_executable(plait-make-call-sets make_call_sets.cpp)
target_link_libraries(plait-make-call-sets PRIVATE plait_types spdlog::spdlog)
