// HDF5's handles and errors, and the numbers in an element of any of its types.
#pragma once

#include "tool/results/reader/output.h"

#include <hdf5.h>
#include <utility>

namespace mixtune {

/// Throws Error with the library's own account of its last failure.
[[noreturn]] void throw_hdf5_error();

template <class Result> Result checked(Result result) {
  if (result < 0) throw_hdf5_error();
  return result;
}

class Handle {
public:
  Handle() = default;
  explicit Handle(hid_t id) : id_(checked(id)) {}
  Handle(Handle &&other) noexcept : id_(std::exchange(other.id_, -1)) {}
  Handle &operator=(Handle &&other) noexcept {
    std::swap(id_, other.id_);
    return *this;
  }
  ~Handle() {
    if (id_ >= 0) H5Idec_ref(id_);
  }

  operator hid_t() const { return id_; }

private:
  hid_t id_ = -1;
};

/// A stored type as it is read: every number has 64 bits, and strings and references are dropped.
class Numbers {
public:
  explicit Numbers(hid_t stored);

  /// The path of each number in an element. Empty if the type holds no number.
  [[nodiscard]] const std::vector<std::string> &parts() const { return parts_; }
  /// What the type holds that cannot be compared, as in "opaque bytes". Empty if all is understood.
  [[nodiscard]] const std::string &unknown() const { return unknown_; }
  [[nodiscard]] hid_t type() const { return type_; }
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] bool is_plain() const { return members_.empty() && !parts_.empty(); }
  [[nodiscard]] bool has_sequences() const;

  /// Sends `count` elements that were read with type(), and frees their sequences.
  void send(const char *elements, std::size_t count, Output &output, std::uint8_t flags = 0) const;

private:
  enum class Kind : std::uint8_t { real, signed_integer, unsigned_integer, compound, array, sequence };

  void set_plain(Kind kind, hid_t type);
  void set_integer(hid_t stored);
  void set_compound(hid_t stored);
  void set_array(hid_t stored);
  void set_sequence(hid_t stored);
  const Numbers &add_element(hid_t stored);

  Kind kind_ = Kind::real;
  Handle type_;
  std::size_t size_ = 0;
  std::vector<Numbers> members_; ///< An array or a sequence has one.
  std::vector<std::string> parts_;
  std::string unknown_;
};

} // namespace mixtune
