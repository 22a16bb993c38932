if(MIXTUNE_WITH_CLANG)
  mixtune_test(build_forms_test SOURCES build_forms_test.cpp LIBRARIES mixtune_config)
  target_compile_definitions(build_forms_test PRIVATE MIXTUNE_CLANG="${MIXTUNE_CLANG}")
endif()
