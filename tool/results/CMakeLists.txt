mixtune_library(mixtune_results ensemble judge read select)
target_link_libraries(mixtune_results PUBLIC mixtune_config
                                      PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2 PkgConfig::magic)

# A program of its own: HDF5 and netCDF load dozens of libraries, are not safe in threads, and can crash on a damaged file.
add_executable(mixtune-read)
mixtune_sources(mixtune-read reader)
target_link_libraries(mixtune-read PRIVATE fmt::fmt Boost::boost PkgConfig::formats)
set_target_properties(mixtune-read PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune)

# They touch every byte of a result.
target_compile_options(mixtune_results PRIVATE -O2)
target_compile_options(mixtune-read PRIVATE -O2)
