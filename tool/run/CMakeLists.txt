mixtune_library(mixtune_run .)
target_link_libraries(mixtune_run PUBLIC mixtune_config PRIVATE PkgConfig::re2)
add_dependencies(mixtune_run mixtune_false_clock mixtune_full_digits)
