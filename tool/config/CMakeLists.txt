add_library(mixtune_config STATIC check_table.cpp config.cpp config_file.cpp response_files.cpp table.cpp)
target_link_libraries(mixtune_config PUBLIC mixtune_compare mixtune_system tomlplusplus::tomlplusplus)
