add_executable(synthetic_bench synthetic.cpp)
target_link_libraries(synthetic_bench PRIVATE mixtune_ga)
add_executable(dataflow_bench dataflow.cpp)
target_link_libraries(dataflow_bench PRIVATE mixtune_ga)
set_target_properties(synthetic_bench dataflow_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

# It lies beside mixtune, where the builders look for mixtune.h.
add_executable(load_bench load.cpp)
target_compile_definitions(load_bench PRIVATE MIXTUNE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(load_bench PRIVATE mixtune_commands)
