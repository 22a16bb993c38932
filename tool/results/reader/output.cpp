#include "tool/results/reader/output.h"

#include <cmath>
#include <cstdio>
#include <fmt/format.h>
#include <fmt/ranges.h>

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

/// Whether it is a Unix time near the one at which the file was written, in seconds or one of their thousandths. Two
/// quick runs can have the same stamp, so it need not be seen to vary.
bool is_time_stamp(double value, std::time_t written) {
  constexpr double longest_run = 30 * 86400;
  return std::ranges::any_of(std::initializer_list<double>{1, 1e3, 1e6, 1e9}, [&](double unit) {
    return std::abs((value / unit) - static_cast<double>(written)) <= longest_run;
  });
}

} // namespace

void Output::send(Frame frame, std::string_view bytes) {
  flush_values();
  write_frame(frame, bytes);
}

void Output::begin(const std::string &name, const Extents &shape, const std::vector<std::string> &parts,
                   Conventions conventions) {
  auto count = static_cast<double>(parts.size());
  for (const auto extent : shape) count *= static_cast<double>(extent);
  if (count > max_array_values)
    throw unreadable(fmt::format("'{}' has {:.3g} values, and the limit for an array is 2^30", name, count),
                     "use a smaller input, or judge the file with a check's 'command'");
  send(Frame::array, name);
  for (const std::string &part : parts) send(Frame::part, part);
  send(Frame::word, shape.empty() ? name : fmt::format("{}[{}]", name, fmt::join(shape, ",")));
  if (parts.size() > 1 || !parts[0].empty()) send(Frame::word, fmt::format("members {}", fmt::join(parts, " ")));
  if (const std::string markers = conventions.describe_markers(); !markers.empty()) send(Frame::word, markers);
  conventions_ = std::move(conventions);
}

void Output::refuse(const std::string &name, const std::string &type) {
  send(Frame::array, name);
  send(Frame::unknown_type, type);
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
  const bool stamp = only_value && is_time_stamp(*only_value, written_);
  if (stamp) send(Frame::stamp);
  return !stamp;
}

void Output::flush_values() {
  if (used_ > 0) write_frame(Frame::values, {values_.data(), used_});
  used_ = 0;
}

} // namespace mixtune
