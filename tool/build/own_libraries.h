// Lets a program find the shared libraries that were built with it, wherever it runs.
//
// A relative run path, or a folder that the user's LD_LIBRARY_PATH names, would lead to no library or to an old one.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mixtune {

/// Notes their folders in a file beside the program.
void note_own_libraries(const std::filesystem::path &program, const std::vector<std::filesystem::path> &libraries);

/// Those folders, as for LD_LIBRARY_PATH. Empty if none were noted.
std::string own_library_path(const std::filesystem::path &program);

} // namespace mixtune
