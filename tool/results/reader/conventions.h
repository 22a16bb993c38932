// What the attributes of netCDF's conventions say about the stored values of an array.
#pragma once

#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <string>
#include <vector>

namespace mixtune {

enum class StoredAs : std::uint8_t { integer, fp32, fp64 };

struct Conventions {
  /// For what is no plain array of numbers, such as a file or a group.
  Conventions() = default;

  /// `attribute` gives the numbers of the array's attribute of that name, or none.
  Conventions(StoredAs type, const std::function<std::vector<double>(const char *)> &attribute);

  void add_marker(double value);

  /// Whether the value stands for no value. It must be a marker exactly, as those who read the file demand.
  [[nodiscard]] bool is_marker(double value) const;
  [[nodiscard]] bool is_invalid(double value) const { return value < valid_min || value > valid_max; }

  /// The markers as text that is the same for 1e20 in an array of floats and in one of doubles. Empty if there are
  /// none.
  [[nodiscard]] std::string describe_markers() const;

  /// Whether the attribute is a result of its own, since it is neither accounted for here nor a library's bookkeeping.
  [[nodiscard]] bool is_result(const std::string &attribute) const;

  StoredAs stored = StoredAs::fp64;
  std::vector<double> markers;
  double valid_min = -std::numeric_limits<double>::infinity();
  double valid_max = std::numeric_limits<double>::infinity();
  double scale = 1;
  double offset = 0;
  std::set<std::string> accounted;
};

} // namespace mixtune
