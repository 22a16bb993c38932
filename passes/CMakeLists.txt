mixtune_library(mixtune_model model model/stored)
target_link_libraries(mixtune_model PUBLIC mixtune_support PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
# The search runs this for every vector that it scores.
set_source_files_properties(model/resolve.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:>:-O3>)

mixtune_library(mixtune_dataflow dataflow dataflow/frames dataflow/hazards)
target_link_libraries(mixtune_dataflow PUBLIC mixtune_model PRIVATE Boost::headers)

add_subdirectory(profile)

mixtune_embed(mixtune16 ${PROJECT_SOURCE_DIR}/runtime/mixtune16.h)
mixtune_embed(probes ${PROJECT_SOURCE_DIR}/runtime/probes.h)
mixtune_library(mixtune_rewrite rewrite rewrite/plan rewrite/probing rewrite/render)
target_link_libraries(mixtune_rewrite PUBLIC mixtune_model PRIVATE PkgConfig::git2 PkgConfig::re2)

mixtune_library(mixtune_declared_patch validate/declared)
target_link_libraries(mixtune_declared_patch PUBLIC mixtune_model PRIVATE nlohmann_json::nlohmann_json)

if(MIXTUNE_WITH_CLANG)
  add_subdirectory(executable)
endif()
