add_library(mixtune_system STATIC clang.cpp confinement.cpp folder_claim.cpp landlock.cpp load.cpp paths.cpp process.cpp
                                  refused_writes.cpp scratch.cpp shared_folders.cpp strays.cpp words.cpp
                                  writable_places.cpp write_calls.cpp write_judge.cpp)
target_compile_definitions(mixtune_system PRIVATE MIXTUNE_CLANG="${MIXTUNE_CLANG}"
                                                  MIXTUNE_CLANG_MAJOR="${LLVM_VERSION_MAJOR}")
target_link_libraries(mixtune_system PUBLIC mixtune_model Threads::Threads PRIVATE nlohmann_json::nlohmann_json)
