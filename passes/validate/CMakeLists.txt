# The rest of this folder needs Clang, and is part of mixtune-analyze.
add_library(mixtune_declared_patch STATIC declared_patch.cpp)
target_link_libraries(mixtune_declared_patch PUBLIC mixtune_model PRIVATE nlohmann_json::nlohmann_json)
