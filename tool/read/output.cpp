#include "tool/read/output.h"

#include <cmath>
#include <cstdio>
#include <ctime>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <netcdf.h>

namespace mixtune {

namespace {

/// As many as the largest result holds in fp32. A file can declare an array of any size in a few bytes.
constexpr double max_array_values = 1 << 30;

void write_frame(Frame frame, std::string_view bytes) {
  const auto size = static_cast<std::uint32_t>(bytes.size());
  std::putchar(static_cast<int>(frame));
  std::fwrite(&size, sizeof size, 1, stdout);
  if (size > 0) std::fwrite(bytes.data(), 1, size, stdout);
  if (std::ferror(stdout) != 0) std::_Exit(1); // mixtune has seen enough.
}

/// Whether it is a Unix time between 2020 and tomorrow, in seconds or one of their thousandths. Two quick runs can have
/// the same stamp, so it need not be seen to vary.
bool is_time_stamp(double value) {
  constexpr double year_2020 = 1577836800;
  const double tomorrow = static_cast<double>(std::time(nullptr)) + 86400;
  return std::ranges::any_of(std::initializer_list<double>{1, 1e3, 1e6, 1e9},
                             [&](double unit) { return value >= year_2020 * unit && value <= tomorrow * unit; });
}

} // namespace

Packing::Packing(const std::function<std::vector<double>(const char *)> &attribute) {
  add_missing(NC_FILL_DOUBLE);
  for (const char *name : {"_FillValue", "missing_value"})
    for (const double value : attribute(name)) add_missing(value);
  for (const double value : attribute("scale_factor")) scale = value;
  for (const double value : attribute("add_offset")) offset = value;
}

void Packing::add_missing(double value) {
  missing.push_back(value);
  // The attribute may be wider than the array.
  if (const double narrow = static_cast<float>(value); narrow != value && std::isfinite(narrow) && std::abs(value) > 0)
    missing.push_back(narrow);
}

bool describes_storage(std::string_view attribute) {
  return attribute.starts_with('_') ||
         std::ranges::count(std::initializer_list<std::string_view>{"missing_value", "scale_factor", "add_offset",
                                                                    "valid_min", "valid_max", "valid_range",
                                                                    "actual_range", "REFERENCE_LIST"},
                            attribute) > 0;
}

void Output::send(Frame frame, std::string_view bytes) {
  flush_values();
  write_frame(frame, bytes);
}

void Output::begin(const std::string &name, const Extents &shape, const std::vector<std::string> &parts,
                   Packing packing) {
  auto count = static_cast<double>(parts.size());
  for (const auto extent : shape) count *= static_cast<double>(extent);
  if (count > max_array_values)
    throw unreadable(fmt::format("'{}' has {:.3g} values, and the limit for an array is 2^30", name, count),
                     "use a smaller input, or judge the file with a check's 'command'");
  send(Frame::array, name);
  for (const std::string &part : parts) send(Frame::part, part);
  send(Frame::word, shape.empty() ? name : fmt::format("{}[{}]", name, fmt::join(shape, ",")));
  if (parts.size() > 1 || !parts[0].empty()) send(Frame::word, fmt::format("members {}", fmt::join(parts, " ")));
  packing_ = std::move(packing);
}

void Output::box(const Box &box) {
  Extents both = box.first;
  both.insert(both.end(), box.extents.begin(), box.extents.end());
  send(Frame::box, {reinterpret_cast<const char *>(both.data()), both.size() * sizeof both[0]});
}

bool Output::begin_attribute(const std::string &owner, const std::string &name, const Extents &shape,
                             const std::vector<std::string> &parts, std::optional<double> only_value) {
  const Extents shown = only_value ? Extents{} : shape;
  begin(owner + "@" + name, shown, parts);
  box(whole(shown));
  const bool stamp = only_value && is_time_stamp(*only_value);
  if (stamp) send(Frame::stamp);
  return !stamp;
}

bool Output::is_missing(double value) const {
  return std::ranges::any_of(packing_.missing,
                             [&](double each) { return each == value || (std::isnan(each) && std::isnan(value)); });
}

void Output::flush_values() {
  if (used_ > 0) write_frame(Frame::values, {values_.data(), used_});
  used_ = 0;
}

} // namespace mixtune
