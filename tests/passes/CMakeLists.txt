if(MIXTUNE_WITH_CLANG)
  mixtune_test(passes_test SOURCES conversions_test.cpp cuda_test.cpp meaning_test.cpp model_test.cpp property_test.cpp
                                   rewrite_test.cpp
               LIBRARIES mixtune_rewrite mixtune_system PkgConfig::re2)
  add_dependencies(passes_test mixtune mixtune-analyze)
  add_subdirectory(profile)
endif()
