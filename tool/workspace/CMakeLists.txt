add_library(mixtune_workspace STATIC analyzer.cpp build_log.cpp builder.cpp command_builder.cpp compiler.cpp
                                     compiler_steps.cpp dependencies.cpp executions.cpp
                                     fingerprint.cpp input_builds.cpp line_builder.cpp packed_probe.cpp project.cpp
                                     outside.cpp project_tests.cpp sanitized_build.cpp symbols.cpp tree_copy.cpp twin_libraries.cpp
                                     validation.cpp workspace.cpp)
target_link_libraries(mixtune_workspace PUBLIC mixtune_config mixtune_declared_patch mixtune_rewrite
                                        PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
add_dependencies(mixtune_workspace mixtune_build_recorder)
