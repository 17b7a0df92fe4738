# plait_folder(<folder> [USES <folder name>...] [LINKS <library>...])
#
# Makes the target plait_<folder name> of all sources in a folder. USES names the folders whose headers it includes, and
# LINKS the outside libraries. scripts/check-layout holds each folder's includes to its USES.
function(plait_folder folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "USES;LINKS")
  get_filename_component(folder ${folder} ABSOLUTE)
  get_filename_component(name ${folder} NAME)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.cu)
  # A program's main is no part of its folder's library.
  list(FILTER sources EXCLUDE REGEX "/(main|describe)\\.cpp$")
  if(NOT PLAIT_WITH_CUDA)
    list(FILTER sources EXCLUDE REGEX "\\.cu$")
  endif()
  list(TRANSFORM arg_USES PREPEND plait_)
  if(sources)
    add_library(plait_${name} STATIC ${sources})
    target_link_libraries(plait_${name} PUBLIC plait_flags ${arg_USES} ${arg_LINKS})
  else()
    add_library(plait_${name} INTERFACE)
    target_link_libraries(plait_${name} INTERFACE plait_flags ${arg_USES} ${arg_LINKS})
  endif()
endfunction()
