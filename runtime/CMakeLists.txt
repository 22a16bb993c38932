# A link takes only the part that it refers to.
add_library(mixtune_profile_runtime STATIC emulation.c profile.c sampler.c)
target_compile_options(mixtune_profile_runtime PRIVATE -O2)
set_target_properties(mixtune_profile_runtime PROPERTIES OUTPUT_NAME mixtune-profile-runtime
                                                         ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

add_library(mixtune_build_recorder MODULE build_recorder.c)
target_link_libraries(mixtune_build_recorder PRIVATE ${CMAKE_DL_LIBS})
# It is loaded into the user's compilers, which have no sanitizer's runtime.
target_compile_options(mixtune_build_recorder PRIVATE -fno-sanitize=all)
target_link_options(mixtune_build_recorder PRIVATE -fno-sanitize=all)
set_target_properties(mixtune_build_recorder PROPERTIES OUTPUT_NAME mixtune-build-recorder
                                                        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

add_library(mixtune_cuda_start MODULE cuda_start.c)
target_link_libraries(mixtune_cuda_start PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(mixtune_cuda_start PROPERTIES OUTPUT_NAME mixtune-cuda-start
                                                    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

add_library(mixtune_false_clock MODULE false_clock.c)
target_link_libraries(mixtune_false_clock PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(mixtune_false_clock PROPERTIES OUTPUT_NAME mixtune-false-clock
                                                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

add_library(mixtune_full_digits MODULE full_digits.c)
target_link_libraries(mixtune_full_digits PRIVATE ${CMAKE_DL_LIBS})
# A stream may throw.
target_compile_options(mixtune_full_digits PRIVATE -fexceptions)
set_target_properties(mixtune_full_digits PROPERTIES OUTPUT_NAME mixtune-full-digits
                                                     LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

add_library(mixtune_upward_rounding MODULE upward_rounding.c)
target_link_libraries(mixtune_upward_rounding PRIVATE m)
set_target_properties(mixtune_upward_rounding PROPERTIES OUTPUT_NAME mixtune-upward-rounding
                                                         LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

# mixtune builds the tracer when it needs it. This target only puts it before the warnings and the linter.
if(MIXTUNE_BUILD_TESTS)
  find_package(CUDAToolkit QUIET)
  if(TARGET CUDA::cupti)
    add_library(mixtune_cuda_trace OBJECT cuda_trace.cpp)
    target_link_libraries(mixtune_cuda_trace PRIVATE CUDA::cupti)
  endif()
endif()
