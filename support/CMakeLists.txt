mixtune_library(mixtune_support .)
target_link_libraries(mixtune_support PUBLIC fmt::fmt Threads::Threads
                                      PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::xxhash)

mixtune_library(mixtune_process process)
target_link_libraries(mixtune_process PUBLIC mixtune_support)
