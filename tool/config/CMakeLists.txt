# The descriptions of libraries that ship are compiled in.
set(libraries "")
foreach(name blas lapack fftw hdf5 netcdf pnetcdf cublas cusolver cufft)
  file(READ ../libraries/${name}.toml text)
  string(APPEND libraries "parse_library(R\"toml(${text})toml\", \"${name}.toml\"),\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ../libraries/${name}.toml)
endforeach()
file(CONFIGURE OUTPUT shipped_libraries.inc CONTENT "@libraries@" @ONLY)

add_library(mixtune_config STATIC check_table.cpp config.cpp config_file.cpp libraries.cpp response_files.cpp
                                  seeds.cpp table.cpp)
target_include_directories(mixtune_config PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(mixtune_config PUBLIC mixtune_compare mixtune_system tomlplusplus::tomlplusplus)
