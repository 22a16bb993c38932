add_library(mixtune_init STATIC build_guess.cpp check_guess.cpp first_runs.cpp init.cpp line_pattern.cpp series.cpp
                                tolerance_guess.cpp)
target_link_libraries(mixtune_init PUBLIC mixtune_workspace mixtune_run PRIVATE mixtune_report PkgConfig::re2)
set_target_properties(mixtune_init PROPERTIES UNITY_BUILD ON)
add_dependencies(mixtune_init mixtune_upward_rounding)
