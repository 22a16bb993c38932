if(MIXTUNE_WITH_CLANG)
  mixtune_test(passes_test SOURCES cold_test.cpp conversions_test.cpp copies_test.cpp cuda_test.cpp libraries_test.cpp meaning_test.cpp
                                   model_test.cpp plan_test.cpp property_test.cpp reviewer_test.cpp rewrite_test.cpp roles_test.cpp
                                   arithmetic_test.cpp generated_code_test.cpp switch_test.cpp
               LIBRARIES mixtune_build PkgConfig::re2)
  add_dependencies(passes_test mixtune mixtune-analyze)
  mixtune_test(configurations_test SOURCES configurations_test.cpp LIBRARIES mixtune_build)
  add_dependencies(configurations_test mixtune mixtune-analyze)
  # It finds the analyzer as mixtune does, from the folder above its own.
  set_target_properties(configurations_test PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test_bin)
  mixtune_test(validate_test SOURCES validate_test.cpp LIBRARIES mixtune_build)
  add_dependencies(validate_test mixtune-analyze)
  mixtune_test(emulation_test SOURCES emulation_test.cpp probes_test.cpp LIBRARIES mixtune_ga mixtune_profile mixtune_build)
  add_dependencies(emulation_test mixtune-analyze mixtune_profile_plugin mixtune_profile_runtime)
  add_subdirectory(profile)
endif()
