// Tells from a file's content in which form it holds its numbers.
#pragma once

#include "support/error.h"
#include "tool/results/read/lines.h"

namespace mixtune {

enum class Form : std::uint8_t {
  text,
  npy,
  hdf5,      ///< Also netCDF-4.
  netcdf,    ///< The classic, 64-bit offset and CDF-5 formats.
  vtk,       ///< A serial XML file.
  vtk_index, ///< A .pvtu, .pvd or .vtm file, which only lists others.
  fortran,   ///< Unformatted sequential records, whose types a check must give.
  binary,    ///< Any other file with a zero byte near its start.
};

/// Looks at a few blocks of the file. One that is missing or empty is text.
Form form_of(const std::filesystem::path &file);

struct FileForm {
  Form form = Form::text;
  std::string name;      ///< "HDF5", "PNG image data, 64 x 64". Empty for a binary file whose format is not known.
  bool readable = false; ///< A check needs only its `source` and a threshold.
  std::string hint;      ///< Otherwise, what else it needs.
};

FileForm describe_form(const std::filesystem::path &file);

/// The refusal of a binary file that cannot be read as it is. It names the format, if that is known.
Error unknown_form(const ResultFile &file);

} // namespace mixtune
