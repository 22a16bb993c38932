add_library(mixtune_profile STATIC emulation_plan.cpp exactness.cpp match.cpp probes.cpp profile.cpp samples.cpp vector_report.cpp)
target_link_libraries(mixtune_profile PUBLIC mixtune_dataflow PRIVATE PkgConfig::re2)

if(MIXTUNE_WITH_CLANG)
  # The plugin takes LLVM's symbols from the Clang that loads it.
  add_library(mixtune_profile_plugin MODULE emulate.cpp instrument.cpp long_code.cpp plan_file.cpp plugin.cpp repeatable.cpp)
  target_include_directories(mixtune_profile_plugin SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
  target_compile_definitions(mixtune_profile_plugin PRIVATE MIXTUNE_PLUGIN)
  target_compile_options(mixtune_profile_plugin PRIVATE -O0)
  set_target_properties(mixtune_profile_plugin PROPERTIES UNITY_BUILD ON PREFIX "" OUTPUT_NAME mixtune-profile
                                                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)
endif()
