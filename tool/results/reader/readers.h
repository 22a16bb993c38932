// One function for each format that mixtune-read knows. Each throws Error for a file that it cannot read.
#pragma once

#include "tool/results/reader/output.h"

namespace mixtune {

/// Also netCDF-4, whose files are HDF5. Values come in the order of the chunks of the file `original`, so that each
/// chunk is unpacked once, and two files that are chunked in different ways still line up.
void read_hdf5(const std::string &path, const std::string &original, Output &output);

/// The classic, 64-bit offset and CDF-5 formats.
void read_netcdf(const std::string &path, Output &output);

void read_vtk(const std::string &path, Output &output);

} // namespace mixtune
