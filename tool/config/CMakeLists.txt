# The descriptions of libraries that ship are compiled in.
set(libraries "")
foreach(name libm mpi blas lapack fftw hdf5 netcdf pnetcdf cublas cusolver cufft)
  file(READ libraries/${name}.toml text)
  string(APPEND libraries "parse_library(R\"toml(${text})toml\", \"${name}.toml\"),\n")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS libraries/${name}.toml)
endforeach()
file(CONFIGURE OUTPUT shipped_libraries.inc CONTENT "@libraries@" @ONLY)

mixtune_library(mixtune_config .)
target_link_libraries(mixtune_config PUBLIC mixtune_model mixtune_process tomlplusplus::tomlplusplus PRIVATE PkgConfig::re2)
