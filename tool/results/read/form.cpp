#include "tool/results/read/form.h"

#include "tool/results/read/fortran_records.h"

#include <fstream>
#include <magic.h>
#include <memory>
#include <re2/re2.h>

namespace mixtune {

namespace {

constexpr std::size_t head_bytes = std::size_t{1} << 16;

std::string bytes_at(std::ifstream &in, std::uintmax_t offset, std::size_t size) {
  std::string bytes(size, '\0');
  in.clear();
  in.seekg(static_cast<std::streamoff>(offset)).read(bytes.data(), std::ssize(bytes));
  bytes.resize(in.gcount());
  return bytes;
}

/// The signature may follow a block of the user's own, of 512 bytes times a power of two.
bool has_hdf5_signature(std::ifstream &in, std::uintmax_t size) {
  for (std::uintmax_t offset = 0; offset < size; offset = std::max<std::uintmax_t>(2 * offset, 512))
    if (bytes_at(in, offset, 8) == "\x89HDF\r\n\x1A\n") return true;
  return false;
}

std::string libmagic_name(const std::filesystem::path &file) {
  const std::unique_ptr<magic_set, void (*)(magic_t)> magic(magic_open(MAGIC_SYMLINK), magic_close);
  const char *name = magic && magic_load(magic.get(), nullptr) == 0 ? magic_file(magic.get(), file.c_str()) : nullptr;
  return name == nullptr || name == std::string_view("data") ? "" : std::string(name).substr(0, 80);
}

} // namespace

Form form_of(const std::filesystem::path &file) {
  if (!std::filesystem::is_regular_file(file)) return Form::text;
  std::ifstream in(file, std::ios::binary);
  const std::string head = bytes_at(in, 0, head_bytes);
  if (head.starts_with("\x93NUMPY")) return Form::npy;
  if (head.starts_with("CDF\x01") || head.starts_with("CDF\x02") || head.starts_with("CDF\x05")) return Form::netcdf;
  if (has_hdf5_signature(in, std::filesystem::file_size(file))) return Form::hdf5;

  static const RE2 root(R"((?s)^(?:\xEF\xBB\xBF)?(?:\s|<[?!].*?>)*<VTKFile(\s[^>]*))", RE2::Latin1);
  static const RE2 index(R"(\stype\s*=\s*["'](?:P[A-Z]|Collection|vtk))", RE2::Latin1);
  if (std::string attributes; RE2::PartialMatch(head, root, &attributes))
    return RE2::PartialMatch(attributes, index) ? Form::vtk_index : Form::vtk;
  if (head.find('\0') == std::string::npos) return Form::text;
  return has_fortran_records(file) ? Form::fortran : Form::binary;
}

FileForm describe_form(const std::filesystem::path &file) {
  switch (const Form form = form_of(file)) {
  case Form::text: return {form, "text", true};
  case Form::npy: return {form, "a NumPy array", true};
  case Form::hdf5: return {form, "HDF5", true};
  case Form::netcdf: return {form, "netCDF", true};
  case Form::vtk: return {form, "VTK XML", true};
  case Form::vtk_index:
    return {form, "an index of VTK files", false, R"(name the files that it lists, as in source = "out_*.vtu")"};
  case Form::fortran:
    return {form, "Fortran's unformatted records", false,
            R"(the file does not say which types they hold, so give the check 'records', as in records = "float64")"};
  case Form::binary: break;
  }
  std::ifstream in(file, std::ios::binary);
  const bool legacy_vtk = bytes_at(in, 0, 14) == "# vtk DataFile";
  return {Form::binary, legacy_vtk ? "VTK's legacy binary format" : libmagic_name(file), false,
          "judge it with a program of your own, as the check's 'command'; or for a bare array, give the check an "
          R"('encoding': "float64", "float32", "int64" or "int32")"};
}

Error unknown_form(const ResultFile &file) {
  const FileForm found = describe_form(file.path);
  std::string cause = "holds a zero byte, so it is binary or UTF-16 and not plain text";
  if (!found.name.empty()) cause = "is not plain text; it looks like " + found.name;
  return {Status::original_failed, cause, file.name, found.hint};
}

} // namespace mixtune
