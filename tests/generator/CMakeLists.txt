if(MIXTUNE_WITH_CLANG)
  mixtune_test(generator_test SOURCES compose.cpp expand.cpp generator_test.cpp trial.cpp
               LIBRARIES mixtune_config mixtune_rewrite mixtune_system)
  target_compile_definitions(generator_test PRIVATE MIXTUNE_FAILURES_DIR="${CMAKE_CURRENT_BINARY_DIR}/failures")
  add_dependencies(generator_test mixtune-analyze)
endif()
