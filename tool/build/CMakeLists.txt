mixtune_library(mixtune_compiler compiler)
target_compile_definitions(mixtune_compiler PRIVATE MIXTUNE_CLANG="${MIXTUNE_CLANG}"
                                                    MIXTUNE_CLANG_MAJOR="${LLVM_VERSION_MAJOR}")
target_link_libraries(mixtune_compiler PUBLIC mixtune_config PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)

mixtune_library(mixtune_build . builders)
target_link_libraries(mixtune_build PUBLIC mixtune_compiler mixtune_declared_patch mixtune_rewrite
                                    PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
add_dependencies(mixtune_build mixtune_build_recorder)
