# A program of its own: HDF5 and netCDF load dozens of libraries, are not safe in threads, and can crash on a damaged file.
add_executable(mixtune-read conventions.cpp hdf5.cpp hdf5_types.cpp main.cpp netcdf.cpp output.cpp
                            vtk.cpp vtk_bytes.cpp vtk_layout.cpp)
target_link_libraries(mixtune-read PRIVATE fmt::fmt Boost::boost PkgConfig::formats)
target_compile_options(mixtune-read PRIVATE -O2)
set_target_properties(mixtune-read PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/mixtune UNITY_BUILD ON)
