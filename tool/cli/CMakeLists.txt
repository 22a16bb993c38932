add_executable(mixtune analyze.cpp apply.cpp main.cpp why.cpp)
target_compile_definitions(mixtune PRIVATE MIXTUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mixtune PRIVATE mixtune_calibrate mixtune_guard mixtune_init mixtune_tune CLI11::CLI11)
add_dependencies(mixtune mixtune-read)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cpp why.cpp PROPERTIES COMPILE_OPTIONS -O0)
