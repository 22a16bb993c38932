// Writes the frames of frames.h to standard output.
#pragma once

#include "support/error.h"
#include "tool/results/reader/boxes.h"
#include "tool/results/reader/conventions.h"
#include "tool/results/reader/frames.h"

#include <cstring>
#include <ctime>
#include <optional>
#include <string_view>

namespace mixtune {

inline Error unreadable(const std::string &cause, const std::string &hint = {}) {
  return {Status::original_failed, cause, {}, hint};
}

class Output {
public:
  /// `written` is the time of the file that is read.
  explicit Output(std::time_t written) : written_(written) {}

  void send(Frame frame, std::string_view bytes = {});

  /// Starts an array. Its name, shape and parts must match, and the type of its elements need not.
  void begin(const std::string &name, const Extents &shape, const std::vector<std::string> &parts = {""},
             Conventions conventions = {});
  /// Stands for an array whose type mixtune cannot read, which is an error unless the check leaves that array out.
  void refuse(const std::string &name, const std::string &type);
  void box(const Box &box);

  /// Starts an attribute of `owner`, and gives false if it is a time stamp, whose value is not wanted.
  bool begin_attribute(const std::string &owner, const std::string &name, const Extents &shape,
                       const std::vector<std::string> &parts, std::optional<double> only_value);

  template <class Number> void add(Number value, std::uint8_t flags = 0) {
    const auto real = static_cast<double>(value);
    if (conventions_.is_marker(real)) return put(ValueKind::missing, flags, real);
    if (conventions_.is_invalid(real)) flags |= outside_valid_range;
    if (conventions_.scale != 1 || conventions_.offset != 0)
      return put(ValueKind::real, flags, (real * conventions_.scale) + conventions_.offset);
    if constexpr (std::is_floating_point_v<Number>)
      put(ValueKind::real, flags, real);
    else
      put(std::is_signed_v<Number> ? ValueKind::signed_integer : ValueKind::unsigned_integer, flags, value);
  }

private:
  void flush_values();

  template <class Number> void put(ValueKind kind, std::uint8_t flags, Number value) {
    static_assert(sizeof value == value_bytes - 1);
    values_[used_] = static_cast<char>(static_cast<std::uint8_t>(kind) | flags);
    std::memcpy(&values_[used_ + 1], &value, sizeof value);
    used_ += value_bytes;
    if (used_ == values_.size()) flush_values();
  }

  std::time_t written_;
  Conventions conventions_;
  std::string values_ = std::string(4096 * value_bytes, '\0');
  std::size_t used_ = 0;
};

} // namespace mixtune
