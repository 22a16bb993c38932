// A source that stands for several files, such as "snap_*.h5".
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace mixtune {

bool is_glob(std::string_view source);

/// Whether a file's name, from the run's folder, fits the glob as it would in a shell.
bool fits_glob(const std::string &glob, const std::filesystem::path &name);

/// The plain files under `folder` that fit, named from there. Numbers in names count by value: "u9" is before "u10".
std::vector<std::string> files_fitting(const std::string &glob, const std::filesystem::path &folder);

/// A glob for `name` and those of `names` that differ from it only in their numbers, or `name` if there are none.
std::string series_of(const std::string &name, const std::set<std::string> &names);

} // namespace mixtune
