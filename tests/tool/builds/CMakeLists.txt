if(MIXTUNE_WITH_CLANG)
  mixtune_test(build_forms_test SOURCES build_forms_test.cpp LIBRARIES mixtune_config)
  target_compile_definitions(build_forms_test PRIVATE MIXTUNE_CLANG="${MIXTUNE_CLANG}")
endif()

mixtune_test(own_builds_test SOURCES cache_test.cpp staged_test.cpp LIBRARIES mixtune_build)
set_target_properties(own_builds_test PROPERTIES UNITY_BUILD ON)
target_compile_definitions(own_builds_test PRIVATE $<$<BOOL:${MIXTUNE_WITH_CLANG}>:MIXTUNE_HAS_ANALYZER>)
