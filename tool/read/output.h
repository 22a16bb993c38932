// Writes the frames of frames.h to standard output.
#pragma once

#include "passes/model/error.h"
#include "tool/read/boxes.h"
#include "tool/read/frames.h"

#include <cstring>
#include <optional>
#include <string_view>

namespace mixtune {

inline Error unreadable(const std::string &cause, const std::string &hint = {}) {
  return {Status::original_failed, cause, {}, hint};
}

/// What the attributes of netCDF's conventions say about the stored values of an array.
struct Packing {
  Packing() = default;

  /// `attribute` gives the numbers of the array's attribute of that name, or none.
  explicit Packing(const std::function<std::vector<double>(const char *)> &attribute);

  void add_missing(double value);

  std::vector<double> missing; ///< The values that stand for no value.
  double scale = 1;
  double offset = 0;
};

/// Whether an attribute says how values are stored or sums them up, and so is no result of its own.
bool describes_storage(std::string_view attribute);

class Output {
public:
  void send(Frame frame, std::string_view bytes = {});

  /// Starts an array. Its name, shape and parts must match, and the type of its elements need not.
  void begin(const std::string &name, const Extents &shape, const std::vector<std::string> &parts = {""},
             Packing packing = {});
  void box(const Box &box);

  /// Starts an attribute of `owner`, and gives false if it is a time stamp, whose value is not wanted.
  bool begin_attribute(const std::string &owner, const std::string &name, const Extents &shape,
                       const std::vector<std::string> &parts, std::optional<double> only_value);

  template <class Number> void add(Number value, std::uint8_t flags = 0) {
    const auto real = static_cast<double>(value);
    if (is_missing(real)) return put(ValueKind::missing, flags, real);
    if (packing_.scale != 1 || packing_.offset != 0)
      return put(ValueKind::real, flags, (real * packing_.scale) + packing_.offset);
    if constexpr (std::is_floating_point_v<Number>)
      put(ValueKind::real, flags, real);
    else
      put(std::is_signed_v<Number> ? ValueKind::signed_integer : ValueKind::unsigned_integer, flags, value);
  }

private:
  [[nodiscard]] bool is_missing(double value) const;
  void flush_values();

  template <class Number> void put(ValueKind kind, std::uint8_t flags, Number value) {
    static_assert(sizeof value == value_bytes - 1);
    values_[used_] = static_cast<char>(static_cast<std::uint8_t>(kind) | flags);
    std::memcpy(&values_[used_ + 1], &value, sizeof value);
    used_ += value_bytes;
    if (used_ == values_.size()) flush_values();
  }

  Packing packing_;
  std::string values_ = std::string(4096 * value_bytes, '\0');
  std::size_t used_ = 0;
};

} // namespace mixtune
