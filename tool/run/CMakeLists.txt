add_library(mixtune_run STATIC baseline.cpp check_command.cpp ensemble_runs.cpp hidden_results.cpp input_identity.cpp
                               named_paths.cpp outside_paths.cpp preloads.cpp probes.cpp run_folder.cpp runner.cpp
                               stand_ins.cpp)
target_link_libraries(mixtune_run PUBLIC mixtune_config PRIVATE PkgConfig::re2)
add_dependencies(mixtune_run mixtune_false_clock mixtune_full_digits)
