#include "tool/results/reader/conventions.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <netcdf.h>

namespace mixtune {

namespace {

/// An attribute may be wider than its array.
double as_stored(double value, StoredAs type) { return type == StoredAs::fp32 ? static_cast<float>(value) : value; }

} // namespace

Conventions::Conventions(StoredAs type, const std::function<std::vector<double>(const char *)> &attribute)
    : stored(type), markers{NC_FILL_DOUBLE} {
  for (const char *name : {"_FillValue", "missing_value"}) {
    for (const double value : attribute(name)) add_marker(value);
    accounted.insert(name);
  }
  for (const double value : attribute("valid_min")) valid_min = as_stored(value, type);
  for (const double value : attribute("valid_max")) valid_max = as_stored(value, type);
  if (const std::vector<double> range = attribute("valid_range"); range.size() == 2) {
    valid_min = as_stored(range[0], type);
    valid_max = as_stored(range[1], type);
  }
  for (const auto &[name, number] : {std::pair{"scale_factor", &scale}, {"add_offset", &offset}}) {
    const std::vector<double> values = attribute(name);
    if (values.size() != 1 || !std::isfinite(values[0]) || (number == &scale && values[0] == 0)) continue;
    *number = values[0];
    // Only integers are packed anew for each file. On reals, such a name may also mean something else.
    if (type == StoredAs::integer) accounted.insert(name);
  }
}

void Conventions::add_marker(double value) { markers.push_back(as_stored(value, stored)); }

bool Conventions::is_marker(double value) const {
  return std::ranges::any_of(markers,
                             [&](double each) { return each == value || (std::isnan(each) && std::isnan(value)); });
}

std::string Conventions::describe_markers() const {
  std::set<std::string> shown;
  for (const double marker : markers)
    if (marker != NC_FILL_DOUBLE)
      shown.insert(stored == StoredAs::fp32 ? fmt::to_string(static_cast<float>(marker)) : fmt::to_string(marker));
  return shown.empty() ? "" : fmt::format("fill value {}", fmt::join(shown, " and "));
}

bool Conventions::is_result(const std::string &attribute) const {
  constexpr std::array bookkeeping{"REFERENCE_LIST", "_Netcdf4Coordinates", "_Netcdf4Dimid", "_nc3_strict"};
  return !accounted.contains(attribute) && std::ranges::count(bookkeeping, attribute) == 0;
}

} // namespace mixtune
