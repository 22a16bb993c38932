add_executable(dataflow_bench dataflow.cpp)
target_link_libraries(dataflow_bench PRIVATE mixtune_ga)
set_target_properties(dataflow_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# These lie beside mixtune, where the builders look for mixtune.h and the analyzer.
add_executable(kernels_bench kernels.cpp)
target_link_libraries(kernels_bench PRIVATE mixtune_commands Boost::headers)
add_executable(load_bench load.cpp)
target_compile_definitions(load_bench PRIVATE MIXTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(load_bench PRIVATE mixtune_commands)
