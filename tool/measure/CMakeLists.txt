mixtune_embed(cuda_trace ${PROJECT_SOURCE_DIR}/runtime/cuda_trace.cpp)
mixtune_library(mixtune_measure . confirm original profile slurm stretch timing)
target_compile_definitions(mixtune_measure PRIVATE MIXTUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mixtune_measure PUBLIC mixtune_build mixtune_ga mixtune_results mixtune_run
                                      PRIVATE mixtune_profile Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2
                                              PkgConfig::sqlite)
