# The BAM reader is headers, which the host compiles too.
add_library(plait_bam_reader INTERFACE)
target_link_libraries(plait_bam_reader INTERFACE plait_callers)

if(PLAIT_WITH_CUDA)
  add_library(plait_gpu STATIC assembly_stage.cu card_steps.cu cuda_device.cu likelihood_stage.cu)
  target_compile_options(plait_gpu PRIVATE --expt-relaxed-constexpr --extended-lambda --fmad=false -Xcompiler=-Wall,-Wextra
                                           $<$<BOOL:${PLAIT_WERROR}>:--Werror=all-warnings>)
else()
  add_library(plait_gpu STATIC no_cuda.cpp)
endif()
target_link_libraries(plait_gpu PUBLIC plait_types PRIVATE plait_callers plait_graph ${CMAKE_DL_LIBS})
