// What the sanitizers print, in a form that can be compared between the original and a patched program.
#pragma once

#include <filesystem>
#include <functional>
#include <istream>
#include <map>
#include <set>
#include <string>

namespace mixtune {

struct SanitizerReport {
  std::string kind;     ///< Without numbers, addresses and type names, which a patch changes.
  std::string file;     ///< Of the innermost frame in the project. Empty, as is `function`, if there is none.
  std::string function; ///< Without its parameters and template arguments.
  int line = 0;

  auto operator<=>(const SanitizerReport &) const = default;
};

using SanitizerReports = std::set<SanitizerReport>;

/// The environment under which the sanitizers print what read_sanitizer_reports() reads, into files in `folder`.
std::map<std::string, std::string> sanitizer_environment(const std::filesystem::path &folder);

/// Gives a frame's file as a path from the project's root, or as empty text if it is not the project's.
using ProjectPath = std::function<std::string(const std::string &)>;

SanitizerReports read_sanitizer_reports(std::istream &log, const ProjectPath &project_path);

/// The invalid accesses in a log of NVIDIA's compute-sanitizer, by their kinds alone.
SanitizerReports read_memcheck_reports(std::string_view log);

/// The reports that the original does not account for. Lines move with a patch, so it compares how many lines of each
/// function have a report of each kind. A function's copy is compared with the function that it copies.
SanitizerReports new_reports(const SanitizerReports &patched, const SanitizerReports &original);

/// "'heap-buffer-overflow' in step (heat.c:12)"
std::string describe(const SanitizerReport &report);

} // namespace mixtune
