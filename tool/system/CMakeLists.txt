add_library(mixtune_system STATIC folder_claim.cpp load.cpp paths.cpp process.cpp scratch.cpp strays.cpp words.cpp)
target_link_libraries(mixtune_system PUBLIC mixtune_model Threads::Threads)
