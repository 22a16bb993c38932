add_library(mixtune_system STATIC clang.cpp folder_claim.cpp load.cpp paths.cpp process.cpp scratch.cpp strays.cpp words.cpp)
target_compile_definitions(mixtune_system PRIVATE MIXTUNE_CLANG="${MIXTUNE_CLANG}"
                                                  MIXTUNE_CLANG_MAJOR="${LLVM_VERSION_MAJOR}")
target_link_libraries(mixtune_system PUBLIC mixtune_model Threads::Threads)
