// The paths that the words of an input may hold. Nothing says which words are paths, or which of those are outputs.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mixtune {

/// The paths that a word may be: "mesh.dat", "--mesh=mesh.dat", "-imesh.dat".
std::vector<std::string> possible_paths(const std::string &word);

/// Those that are absolute, also in a list or a shell command. Devices are left out, and so is a name such as that of
/// an HDF5 group, of which not even the first folder exists.
std::vector<std::filesystem::path> absolute_paths_in(const std::string &word);

/// Whether `file` lies beside `named` and begins as it does, up to a dot or a wildcard. A program that is given
/// "mesh.hdr" or "step_%d" may open "mesh.raw" or "step_7".
bool is_companion(const std::filesystem::path &file, const std::filesystem::path &named);

/// Those that exist, with `named` itself if it does.
std::vector<std::filesystem::path> companions_of(const std::filesystem::path &named);

} // namespace mixtune
