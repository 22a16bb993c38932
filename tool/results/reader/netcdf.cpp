// The variables and attributes of a netCDF file in one of the classic formats, in the order of their names.
#include "tool/results/reader/readers.h"

#include <array>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <map>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <sys/mman.h>
#include <unistd.h>

namespace mixtune {

namespace {

void require(int status) {
  if (status != NC_NOERR) throw unreadable(fmt::format("cannot be read as netCDF: {}", nc_strerror(status)));
}

struct Variable {
  int id = 0;
  nc_type type = NC_NAT;
  Extents shape;
};

std::map<std::string, Variable> variables_of(int file) {
  int count = 0;
  require(nc_inq_nvars(file, &count));
  std::map<std::string, Variable> variables;
  for (int id = 0; id < count; ++id) {
    std::array<char, NC_MAX_NAME + 1> name{};
    Variable variable{.id = id};
    int rank = 0;
    require(nc_inq_var(file, id, name.data(), &variable.type, &rank, nullptr, nullptr));
    std::vector<int> dimensions(rank);
    require(nc_inq_vardimid(file, id, dimensions.data()));
    for (const int dimension : dimensions) require(nc_inq_dimlen(file, dimension, &variable.shape.emplace_back()));
    variables[name.data()] = variable;
  }
  return variables;
}

/// The bytes of each variable's last element, or none if the file does not reach that far.
std::optional<std::vector<std::uint64_t>> last_elements(void *image, std::size_t size) {
  int file = 0;
  if (nc_open_mem("image", NC_NOWRITE, size, image, &file) != NC_NOERR) return std::nullopt;
  std::vector<std::uint64_t> elements;
  for (auto &[name, variable] : variables_of(file)) {
    if (volume(variable.shape) == 0) continue;
    for (std::uint64_t &extent : variable.shape) --extent;
    if (nc_get_var1(file, variable.id, variable.shape.data(), &elements.emplace_back()) != NC_NOERR)
      return std::nullopt;
  }
  nc_close(file);
  return elements;
}

/// The library reads zeros past the end of a file, and does not tell where a variable lies. So it is shown the file
/// twice, with other bytes after its end: a file that is whole reads the same both times.
void refuse_if_cut_short(const std::string &path) {
  constexpr std::size_t tail = std::size_t{1} << 16; // The library reads a header in blocks, and past its end.
  const std::size_t size = std::filesystem::file_size(path);
  const int descriptor = open(path.c_str(), O_RDONLY);
  void *image = mmap(nullptr, size + tail, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (image == MAP_FAILED ||
      mmap(image, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_FIXED | MAP_NORESERVE, descriptor, 0) == MAP_FAILED)
    throw unreadable(fmt::format("cannot be read: {}", std::strerror(errno)));
  const auto with_zeros = last_elements(image, size + tail);
  std::memset(static_cast<char *>(image) + size, 0xFF, tail);
  if (!with_zeros || with_zeros != last_elements(image, size + tail)) throw unreadable("is cut short");
  munmap(image, size + tail);
  close(descriptor);
}

class NetcdfReader {
public:
  NetcdfReader(const std::string &path, Output &output) : output_(output) {
    require(nc_open(path.c_str(), NC_NOWRITE, &file_));
  }

  void read() {
    read_attributes(NC_GLOBAL, "", {});
    for (const auto &[name, variable] : variables_of(file_)) {
      Conventions conventions = conventions_of(variable);
      read_attributes(variable.id, name, conventions);
      if (variable.type == NC_CHAR) continue;
      const std::int64_t wrap = wrap_of(variable);
      output_.begin(name, variable.shape, {""}, std::move(conventions));
      for_each_box(whole(variable.shape), Extents(variable.shape.size(), 1), box_values,
                   [&](const Box &box) { read_box(variable, box, wrap); });
    }
  }

private:
  [[nodiscard]] std::vector<double> attribute(int owner, const char *name) const {
    nc_type type = NC_NAT;
    std::size_t length = 0;
    if (nc_inq_att(file_, owner, name, &type, &length) != NC_NOERR || type == NC_CHAR || length == 0) return {};
    std::vector<double> values(length);
    require(nc_get_att_double(file_, owner, name, values.data()));
    return values;
  }

  /// The classic format has no unsigned types, so `_Unsigned = "true"` asks for this to be added to a negative value.
  [[nodiscard]] std::int64_t wrap_of(const Variable &variable) const {
    std::array<char, 8> text{};
    std::size_t length = 0;
    if (nc_inq_attlen(file_, variable.id, "_Unsigned", &length) != NC_NOERR || length >= text.size() ||
        nc_get_att_text(file_, variable.id, "_Unsigned", text.data()) != NC_NOERR || text[0] != 't')
      return 0;
    if (variable.type == NC_INT) return std::int64_t{1} << 32;
    if (variable.type == NC_SHORT) return 1 << 16;
    return variable.type == NC_BYTE ? 1 << 8 : 0;
  }

  [[nodiscard]] Conventions conventions_of(const Variable &variable) const {
    if (variable.type == NC_CHAR) return {};
    const StoredAs real = variable.type == NC_FLOAT ? StoredAs::fp32 : StoredAs::fp64;
    Conventions conventions(variable.type == NC_FLOAT || variable.type == NC_DOUBLE ? real : StoredAs::integer,
                            [&](const char *name) { return attribute(variable.id, name); });
    const auto unsign = [&](double &value) { value += value < 0 ? static_cast<double>(wrap_of(variable)) : 0; };
    std::ranges::for_each(conventions.markers, unsign);
    unsign(conventions.valid_min);
    unsign(conventions.valid_max);
    return conventions;
  }

  template <class Number, class Get> std::vector<Number> values_in(const Variable &variable, const Box &box, Get get) {
    std::vector<Number> values(volume(box.extents));
    require(get(file_, variable.id, box.first.data(), box.extents.data(), values.data()));
    return values;
  }

  void read_box(const Variable &variable, const Box &box, std::int64_t wrap) {
    output_.box(box);
    if (variable.type == NC_FLOAT || variable.type == NC_DOUBLE)
      for (const double value : values_in<double>(variable, box, nc_get_vara_double)) output_.add(value);
    else if (variable.type == NC_UINT64)
      for (const auto value : values_in<unsigned long long>(variable, box, nc_get_vara_ulonglong)) output_.add(value);
    else
      for (const auto value : values_in<long long>(variable, box, nc_get_vara_longlong))
        output_.add(value < 0 ? value + wrap : value);
  }

  void read_attributes(int owner, const std::string &owner_name, const Conventions &conventions) {
    int count = 0;
    require(nc_inq_varnatts(file_, owner, &count));
    std::map<std::string, std::vector<double>> attributes;
    for (int a = 0; a < count; ++a) {
      std::array<char, NC_MAX_NAME + 1> name{};
      require(nc_inq_attname(file_, owner, a, name.data()));
      if (conventions.is_result(name.data())) attributes[name.data()] = attribute(owner, name.data());
    }
    for (const auto &[name, values] : attributes) {
      if (values.empty() || !output_.begin_attribute(owner_name, name, {values.size()}, {""},
                                                     values.size() == 1 ? std::optional(values[0]) : std::nullopt))
        continue;
      nc_type type = NC_NAT;
      require(nc_inq_atttype(file_, owner, name.c_str(), &type));
      for (const double value : values)
        if (type == NC_FLOAT || type == NC_DOUBLE || std::abs(value) >= 0x1p63)
          output_.add(value);
        else
          output_.add(static_cast<std::int64_t>(value));
    }
  }

  int file_ = 0;
  Output &output_;
};

} // namespace

void read_netcdf(const std::string &path, Output &output) {
  NetcdfReader reader(path, output);
  refuse_if_cut_short(path);
  reader.read();
}

} // namespace mixtune
