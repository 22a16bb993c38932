// The datasets and attributes of an HDF5 file, in the order of their names.
#include "tool/results/reader/hdf5_types.h"
#include "tool/results/reader/readers.h"

#include <cstdlib>
#include <fmt/format.h>

namespace mixtune {

namespace {

constexpr std::size_t least_cache_bytes = std::size_t{8} << 20;
constexpr std::uint64_t sequences_at_once = 256;

/// Empty for a null space, which has no element.
std::optional<Extents> shape_of(hid_t space) {
  if (H5Sget_simple_extent_type(space) == H5S_NULL) return std::nullopt;
  std::vector<hsize_t> shape(checked(H5Sget_simple_extent_ndims(space)));
  checked(H5Sget_simple_extent_dims(space, shape.data(), nullptr));
  return Extents(shape.begin(), shape.end());
}

/// Empty unless the dataset has chunks.
Extents chunk_of(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  std::vector<hsize_t> chunk(H5S_MAX_RANK);
  chunk.resize(H5Pget_layout(creation) == H5D_CHUNKED ? checked(H5Pget_chunk(creation, H5S_MAX_RANK, chunk.data()))
                                                      : 0);
  return {chunk.begin(), chunk.end()};
}

std::vector<double> hdf5_attribute(hid_t object, const char *name) {
  if (checked(H5Aexists(object, name)) == 0) return {};
  const Handle attribute(H5Aopen(object, name, H5P_DEFAULT));
  const H5T_class_t kind = H5Tget_class(Handle(H5Aget_type(attribute)));
  if (kind != H5T_FLOAT && kind != H5T_INTEGER) return {};
  std::vector<double> values(checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))));
  if (!values.empty()) checked(H5Aread(attribute, H5T_NATIVE_DOUBLE, values.data()));
  return values;
}

/// netCDF-4 makes a dataset with no data for a dimension that has no variable.
bool is_bare_dimension(hid_t dataset) {
  if (checked(H5Aexists(dataset, "NAME")) == 0) return false;
  const Handle attribute(H5Aopen(dataset, "NAME", H5P_DEFAULT));
  const Handle type(H5Aget_type(attribute));
  if (H5Tget_class(type) != H5T_STRING || H5Tis_variable_str(type) != 0) return false;
  std::string text(H5Tget_size(type) * checked(H5Sget_simple_extent_npoints(Handle(H5Aget_space(attribute)))), '\0');
  checked(H5Aread(attribute, type, text.data()));
  return text.starts_with("This is a netCDF dimension but not a netCDF variable");
}

Conventions conventions_of(hid_t dataset) {
  if (H5Iget_type(dataset) != H5I_DATASET) return {};
  const Handle stored(H5Dget_type(dataset));
  if (!Numbers(stored).is_plain()) return {};
  const StoredAs real = H5Tget_size(stored) == sizeof(float) ? StoredAs::fp32 : StoredAs::fp64;
  Conventions conventions(H5Tget_class(stored) == H5T_FLOAT ? real : StoredAs::integer,
                          [&](const char *name) { return hdf5_attribute(dataset, name); });
  const Handle creation(H5Dget_create_plist(dataset));
  H5D_fill_value_t state{};
  double fill = 0;
  // A fill of zero is where a sum starts, and no mark of a gap.
  if (H5Tget_class(stored) == H5T_FLOAT && H5Pfill_value_defined(creation, &state) >= 0 &&
      state == H5D_FILL_VALUE_USER_DEFINED && H5Pget_fill_value(creation, H5T_NATIVE_DOUBLE, &fill) >= 0 && fill != 0)
    conventions.add_marker(fill);
  return conventions;
}

class Hdf5Reader {
public:
  Hdf5Reader(const std::string &path, const std::string &original, Output &output)
      : file_(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)),
        original_(H5Fopen(original.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT)), output_(output) {}

  void read() {
    // The visit enters each group once, so a cycle ends. A soft link leads to what has a hard link too, and an
    // external one to a file that is a result of its own.
    std::vector<std::string> paths;
    const auto note = [](hid_t, const char *path, const H5L_info_t *link, void *data) -> herr_t {
      if (link->type == H5L_TYPE_HARD) static_cast<std::vector<std::string> *>(data)->emplace_back(path);
      return 0;
    };
    checked(H5Lvisit(file_, H5_INDEX_NAME, H5_ITER_INC, note, &paths));
    read_attributes(Handle(H5Oopen(file_, "/", H5P_DEFAULT)), "");
    for (const std::string &path : paths) {
      // netCDF-4's mark on a variable that has the name of a dimension.
      constexpr std::string_view mark = "_nc4_non_coord_";
      std::string name = path;
      if (const std::size_t at = name.find(mark); at != std::string::npos) name.erase(at, mark.size());

      Handle object(H5Oopen(file_, path.c_str(), H5P_DEFAULT));
      read_attributes(object, name);
      if (H5Iget_type(object) != H5I_DATASET || is_bare_dimension(object)) continue;
      const Handle access = access_for(object);
      object = {}; // A dataset that is open keeps the cache that it has.
      read_dataset(path, access, name);
    }
  }

private:
  /// A compressed chunk is unpacked whole, so the cache must hold one.
  static Handle access_for(hid_t dataset) {
    const std::size_t chunk_bytes = volume(chunk_of(dataset)) * H5Tget_size(Handle(H5Dget_type(dataset)));
    const bool filtered = H5Pget_nfilters(Handle(H5Dget_create_plist(dataset))) > 0;
    Handle access(H5Pcreate(H5P_DATASET_ACCESS));
    checked(H5Pset_chunk_cache(access, H5D_CHUNK_CACHE_NSLOTS_DEFAULT,
                               std::max(least_cache_bytes, filtered ? chunk_bytes : 0), 1));
    checked(H5Pset_efile_prefix(access, "${ORIGIN}"));
    return access;
  }

  [[nodiscard]] Extents original_chunk(const std::string &path, hid_t access) const {
    const hid_t dataset = H5Dopen2(original_, path.c_str(), access);
    return dataset < 0 ? Extents() : chunk_of(Handle(dataset));
  }

  void read_dataset(const std::string &path, hid_t access, const std::string &name) {
    const Handle dataset(H5Dopen2(file_, path.c_str(), access));
    const Handle stored(H5Dget_type(dataset));
    const Handle space(H5Dget_space(dataset));
    const Numbers numbers{stored};
    const std::optional<Extents> shape = shape_of(space);
    if (!numbers.unknown().empty()) return output_.refuse(name, numbers.unknown());
    if (numbers.parts().empty() || !shape) return;
    output_.begin(name, *shape, numbers.parts(), conventions_of(dataset));

    Extents chunk = original_chunk(path, access);
    // The library keeps some kilobytes for each chunk of a selection.
    constexpr std::uint64_t chunks_at_once = 1024;
    std::uint64_t most = numbers.has_sequences() ? sequences_at_once : box_values / numbers.parts().size();
    if (!chunk.empty()) most = std::min(most, volume(chunk) * chunks_at_once);
    chunk.resize(shape->size(), 1);
    for_each_box(whole(*shape), chunk, most, [&](const Box &chunks) {
      for_each_box(chunks, Extents(shape->size(), 1), most,
                   [&](const Box &box) { read_box(dataset, space, numbers, box); });
    });
  }

  void read_box(hid_t dataset, hid_t space, const Numbers &numbers, const Box &box) {
    const std::vector<hsize_t> first(box.first.begin(), box.first.end());
    const std::vector<hsize_t> extents(box.extents.begin(), box.extents.end());
    if (!first.empty()) checked(H5Sselect_hyperslab(space, H5S_SELECT_SET, first.data(), {}, extents.data(), {}));
    const Handle memory(first.empty() ? H5Screate(H5S_SCALAR) : H5Screate_simple(extents.size(), extents.data(), {}));
    buffer_.assign(volume(box.extents) * numbers.size(), '\0');
    checked(H5Dread(dataset, numbers.type(), memory, space, H5P_DEFAULT, buffer_.data()));
    output_.box(box);
    numbers.send(buffer_.data(), volume(box.extents), output_);
  }

  void read_attributes(hid_t object, const std::string &owner) {
    std::vector<std::string> names;
    const auto note = [](hid_t, const char *name, const H5A_info_t *, void *data) -> herr_t {
      static_cast<std::vector<std::string> *>(data)->emplace_back(name);
      return 0;
    };
    checked(H5Aiterate2(object, H5_INDEX_NAME, H5_ITER_INC, nullptr, note, &names));
    const Conventions conventions = conventions_of(object);
    std::erase_if(names, [&](const std::string &name) { return !conventions.is_result(name); });
    for (const std::string &name : names) {
      const Handle attribute(H5Aopen(object, name.c_str(), H5P_DEFAULT));
      const Numbers numbers{Handle(H5Aget_type(attribute))};
      const std::optional<Extents> shape = shape_of(Handle(H5Aget_space(attribute)));
      if (!numbers.unknown().empty()) output_.refuse(fmt::format("{}@{}", owner, name), numbers.unknown());
      if (!numbers.unknown().empty() || numbers.parts().empty() || !shape || volume(*shape) == 0) continue;
      const std::vector<double> values = hdf5_attribute(object, name.c_str());
      if (!output_.begin_attribute(owner, name, *shape, numbers.parts(),
                                   values.size() == 1 ? std::optional(values[0]) : std::nullopt))
        continue;
      buffer_.assign(volume(*shape) * numbers.size(), '\0');
      checked(H5Aread(attribute, numbers.type(), buffer_.data()));
      numbers.send(buffer_.data(), volume(*shape), output_);
    }
  }

  Handle file_;
  Handle original_;
  Output &output_;
  std::string buffer_;
};

} // namespace

void read_hdf5(const std::string &path, const std::string &original, Output &output) {
  setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1); // The file is finished, and clusters' file systems often have no locks.
  H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  Hdf5Reader(path, original, output).read();
}

} // namespace mixtune
