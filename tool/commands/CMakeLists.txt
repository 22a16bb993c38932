mixtune_embed(calibration calibrate/programs/calibration.c)
mixtune_library(mixtune_commands calibrate check init tune)
target_compile_definitions(mixtune_commands PUBLIC MIXTUNE_VERSION="${PROJECT_VERSION}")
target_link_libraries(mixtune_commands PUBLIC mixtune_report
                                       PRIVATE Boost::headers nlohmann_json::nlohmann_json PkgConfig::re2)
add_dependencies(mixtune_commands mixtune_upward_rounding)

add_executable(mixtune)
mixtune_sources(mixtune .)
target_link_libraries(mixtune PRIVATE mixtune_commands CLI11::CLI11)
add_dependencies(mixtune mixtune-read)
# CLI11 is slow to optimise, and runs once.
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0)
