add_library(mixtune_model STATIC compile_command.cpp plain_flags.cpp files.cpp json.cpp migrate.cpp model.cpp nesting.cpp
                                 resolve.cpp site.cpp tie_reason.cpp verify.cpp weights.cpp)
target_link_libraries(mixtune_model PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash)

# The search runs this for every vector that it scores.
set_source_files_properties(resolve.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:>:-O3>)
