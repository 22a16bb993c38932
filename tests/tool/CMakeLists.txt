mixtune_test(tool_test SOURCES builder_test.cpp config_test.cpp ensemble_test.cpp evidence_test.cpp gate_test.cpp
                               outside_test.cpp run_test.cpp stored_test.cpp stretch/moves_test.cpp timing_test.cpp
             LIBRARIES mixtune_commands)
set_target_properties(tool_test PROPERTIES UNITY_BUILD ON)

if(MIXTUNE_WITH_CLANG)
  mixtune_test(command_test SOURCES bad_input_test.cpp budget_test.cpp command_test.cpp gpu_test.cpp hazard_test.cpp library_test.cpp limits_test.cpp resume_test.cpp switch_test.cpp slurm/slurm_test.cpp stretch/stretch_test.cpp
               LIBRARIES mixtune_config nlohmann_json::nlohmann_json)
  mixtune_test(safety_test SOURCES flags_test.cpp noise_test.cpp released_test.cpp safety_test.cpp surroundings_test.cpp
               LIBRARIES mixtune_config nlohmann_json::nlohmann_json)
  mixtune_test(files_test SOURCES files_test.cpp LIBRARIES mixtune_measure PkgConfig::re2)
  mixtune_test(first_run_test SOURCES init_test.cpp trace_test.cpp LIBRARIES mixtune_config nlohmann_json::nlohmann_json)
  mixtune_test(verdict_test SOURCES digits_test.cpp finalist_test.cpp frames_test.cpp left_out_test.cpp validation_test.cpp written_files_test.cpp
               LIBRARIES mixtune_config nlohmann_json::nlohmann_json)
  set_target_properties(verdict_test command_test first_run_test safety_test PROPERTIES UNITY_BUILD ON)
endif()
