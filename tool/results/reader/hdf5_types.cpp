#include "tool/results/reader/hdf5_types.h"

#include "tool/results/read/element.h"

#include <fmt/format.h>

namespace mixtune {

void throw_hdf5_error() {
  // The innermost cause comes first. Where no plugin has a filter, the one after it names the filter.
  std::string cause;
  const auto note = [](unsigned, const H5E_error2_t *error, void *data) -> herr_t {
    std::string &found = *static_cast<std::string *>(data);
    const std::string_view text = error->desc == nullptr ? "" : error->desc;
    if (found.empty() || text.starts_with("required filter")) found = text;
    return 0;
  };
  H5Ewalk2(H5E_DEFAULT, H5E_WALK_UPWARD, note, &cause);
  if (cause.starts_with("truncated file")) throw unreadable("is cut short");
  if (cause.starts_with("required filter"))
    throw unreadable("is compressed in a way that this HDF5 library cannot read: " + cause,
                     "set HDF5_PLUGIN_PATH to the folder of the filter's plugin, or have the program use gzip");
  if (cause.starts_with("bad version") || cause.ends_with("version number"))
    throw unreadable(
        fmt::format("is damaged, or needs a newer library than HDF5 {}.{}: {}", H5_VERS_MAJOR, H5_VERS_MINOR, cause),
        "build mixtune with the HDF5 library that the program uses");
  throw unreadable(fmt::format("cannot be read as HDF5: {:.200}", cause));
}

Numbers::Numbers(hid_t stored) {
  switch (const H5T_class_t kind = checked(H5Tget_class(stored))) {
  case H5T_FLOAT: set_plain(Kind::real, H5T_NATIVE_DOUBLE); break;
  case H5T_BITFIELD:
  case H5T_ENUM:
  case H5T_INTEGER: set_integer(stored); break;
  case H5T_COMPOUND: set_compound(stored); break;
  case H5T_ARRAY: set_array(stored); break;
  case H5T_VLEN: set_sequence(stored); break;
#if H5_VERS_MAJOR >= 2
  case H5T_COMPLEX:
    kind_ = Kind::array;
    type_ = Handle(H5Tcomplex_create(add_element(stored).type_));
    parts_ = {"/r", "/i"};
    break;
#endif
  case H5T_STRING:
  case H5T_REFERENCE: break;
  case H5T_OPAQUE: unknown_ = "opaque bytes"; break;
  default: unknown_ = fmt::format("a type of HDF5's class {}", static_cast<int>(kind));
  }
  if (!parts_.empty()) size_ = H5Tget_size(type_);
}

void Numbers::set_plain(Kind kind, hid_t type) {
  kind_ = kind;
  type_ = Handle(H5Tcopy(type));
  parts_ = {""};
}

void Numbers::set_integer(hid_t stored) {
  // The library would clip such an integer without a word.
  if (H5Tget_precision(stored) > 64)
    unknown_ = "integers of more than 64 bits";
  else if (H5Tget_class(stored) == H5T_BITFIELD)
    set_plain(Kind::unsigned_integer, H5T_NATIVE_B64);
  else if (H5Tget_sign(stored) == H5T_SGN_NONE)
    set_plain(Kind::unsigned_integer, H5T_NATIVE_UINT64);
  else
    set_plain(Kind::signed_integer, H5T_NATIVE_INT64);
}

const Numbers &Numbers::add_element(hid_t stored) {
  unknown_ = members_.emplace_back(Handle(H5Tget_super(stored))).unknown_;
  return members_.back();
}

void Numbers::set_compound(hid_t stored) {
  kind_ = Kind::compound;
  // By name, since the order of members follows a struct's layout, which new formats may change.
  std::vector<std::pair<std::string, int>> names;
  for (int m = 0; m < checked(H5Tget_nmembers(stored)); ++m) {
    char *name = H5Tget_member_name(stored, m);
    if (name == nullptr) throw_hdf5_error();
    names.emplace_back(name, m);
    H5free_memory(name);
  }
  std::ranges::sort(names);
  type_ = Handle(H5Tcreate(H5T_COMPOUND, 1));
  std::size_t offset = 0;
  for (const auto &[name, m] : names) {
    Numbers member{Handle(H5Tget_member_type(stored, m))};
    if (!member.unknown_.empty()) unknown_ = member.unknown_;
    if (member.parts_.empty()) continue;
    checked(H5Tset_size(type_, offset + member.size_));
    checked(H5Tinsert(type_, name.c_str(), offset, member.type_));
    offset += member.size_;
    for (const std::string &part : member.parts_) parts_.push_back("/" + name + part);
    members_.push_back(std::move(member));
  }
}

void Numbers::set_array(hid_t stored) {
  kind_ = Kind::array;
  const Numbers &element = add_element(stored);
  if (element.parts_.empty()) return;
  std::vector<hsize_t> shape(checked(H5Tget_array_ndims(stored)));
  checked(H5Tget_array_dims2(stored, shape.data()));
  const std::uint64_t count = volume({shape.begin(), shape.end()});
  if (count > box_values / element.parts_.size())
    throw unreadable("has a type whose one element is past the limit of 2^20 numbers");
  type_ = Handle(H5Tarray_create2(element.type_, shape.size(), shape.data()));
  for (std::uint64_t i = 0; i < count; ++i)
    for (const std::string &part : element.parts_) parts_.push_back(fmt::format("[{}]{}", i, part));
}

void Numbers::set_sequence(hid_t stored) {
  kind_ = Kind::sequence;
  const Numbers &element = add_element(stored);
  if (element.parts_.empty()) return;
  type_ = Handle(H5Tvlen_create(element.type_));
  parts_ = {""};
}

bool Numbers::has_sequences() const {
  return kind_ == Kind::sequence || std::ranges::any_of(members_, &Numbers::has_sequences);
}

void Numbers::send(const char *elements, std::size_t count, Output &output, std::uint8_t flags) const {
  for (const char *at = elements; at != elements + (count * size_); at += size_) {
    switch (kind_) {
    case Kind::real: output.add(load<double>(at), flags); break;
    case Kind::signed_integer: output.add(load<std::int64_t>(at), flags); break;
    case Kind::unsigned_integer: output.add(load<std::uint64_t>(at), flags); break;
    case Kind::array: members_[0].send(at, size_ / members_[0].size_, output, flags); break;
    case Kind::compound:
      for (std::size_t offset = 0; const Numbers &member : members_) {
        member.send(at + offset, 1, output, flags);
        offset += member.size_;
      }
      break;
    case Kind::sequence: {
      const auto sequence = load<hvl_t>(at);
      output.add(std::uint64_t{sequence.len}, flags);
      members_[0].send(static_cast<const char *>(sequence.p), sequence.len, output, in_sequence);
      H5free_memory(sequence.p);
    }
    }
  }
}

} // namespace mixtune
