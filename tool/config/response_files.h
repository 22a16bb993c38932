// Files that hold a compiler's arguments: @FILE, and nvcc's --options-file.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace mixtune {

/// The words with each such file replaced by what it holds. As with gcc, the name of a file that does not exist stays
/// as it is. Throws Error for files that name each other without end.
std::vector<std::string> expand_response_files(std::span<const std::string> words,
                                               const std::filesystem::path &directory);

} // namespace mixtune
