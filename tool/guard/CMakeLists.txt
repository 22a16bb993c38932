add_library(mixtune_guard STATIC blame.cpp cases.cpp new_fp64.cpp findings.cpp guard.cpp junit.cpp record.cpp sarif.cpp
                                 merged_patches.cpp source_line.cpp versions.cpp)
target_link_libraries(mixtune_guard PUBLIC mixtune_report mixtune_run mixtune_workspace
                      PRIVATE mixtune_ga Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2)
target_compile_definitions(mixtune_guard PRIVATE MIXTUNE_VERSION="${PROJECT_VERSION}")
set_target_properties(mixtune_guard PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 10)
