mixtune_library(mixtune_compiler compiler)
target_compile_definitions(mixtune_compiler PRIVATE MIXTUNE_CLANG="${MIXTUNE_CLANG}"
                                                    MIXTUNE_CLANG_MAJOR="${LLVM_VERSION_MAJOR}")
target_link_libraries(mixtune_compiler PUBLIC mixtune_config PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)

mixtune_library(mixtune_build . builders)
target_link_libraries(mixtune_build PUBLIC mixtune_compiler mixtune_dataflow mixtune_declared_patch mixtune_rewrite
                                    PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
add_dependencies(mixtune_build mixtune_build_recorder mixtune-cached)

# A program of its own, since it is started for each compilation.
add_executable(mixtune-cached)
mixtune_sources(mixtune-cached cache)
target_link_libraries(mixtune-cached PRIVATE mixtune_process)
target_compile_options(mixtune-cached PRIVATE -O2)
set_target_properties(mixtune-cached PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)
