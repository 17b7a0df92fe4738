add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:--expt-relaxed-constexpr;--extended-lambda;--fmad=false>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra;$<$<BOOL:${PLAIT_WERROR}>:--Werror=all-warnings>>")

plait_folder(runtime USES device LINKS ${CMAKE_DL_LIBS})
plait_folder(kernels USES runtime)
plait_folder(. USES kernels)
set_source_files_properties(no_cuda.cpp PROPERTIES HEADER_FILE_ONLY ${PLAIT_WITH_CUDA})
