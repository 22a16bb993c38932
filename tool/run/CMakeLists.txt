add_library(mixtune_run STATIC baseline.cpp ensemble_runs.cpp input_identity.cpp probes.cpp run_folder.cpp runner.cpp)
target_link_libraries(mixtune_run PUBLIC mixtune_config)
add_dependencies(mixtune_run mixtune_false_clock)
