file(READ ${PROJECT_SOURCE_DIR}/runtime/cuda_trace.cpp tracer)
file(CONFIGURE OUTPUT cuda_trace.inc CONTENT "R\"tracer(@tracer@)tracer\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/runtime/cuda_trace.cpp)

add_library(
  mixtune_tune STATIC
  confirm.cpp disturbance.cpp sequential.cpp
  findings.cpp input_set.cpp local_executor.cpp neighbours.cpp objectives.cpp progress.cpp rounds.cpp
  search_evaluator.cpp speedup.cpp timer.cpp trial_runner.cpp trial_store.cpp tune.cpp weigh.cpp
  slurm_executor.cpp statistics.cpp switch_check.cpp task.cpp worker.cpp gpu.cpp gpu_trace.cpp sanitizer_gate.cpp sanitizer_reports.cpp
  error_growth.cpp risks.cpp clang_build.cpp emulator.cpp own_build.cpp probed_build.cpp
  undone_work.cpp wide_instruments.cpp)
target_include_directories(mixtune_tune PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_compile_definitions(mixtune_tune PRIVATE MIXTUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mixtune_tune PUBLIC mixtune_ga mixtune_guard mixtune_report mixtune_run mixtune_slurm mixtune_workspace
                                   PRIVATE mixtune_profile Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2
                                           PkgConfig::sqlite)
