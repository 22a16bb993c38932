// Hashes of what an executable does, blind to debug information and build ids.
#pragma once

#include <filesystem>
#include <string>

namespace mixtune {

/// Of its code and data. Empty for a file that is not 64-bit ELF, such as a script.
std::string fingerprint(const std::filesystem::path &program);

/// Of its instructions alone, which __DATE__ and __FILE__ do not change.
std::string code_fingerprint(const std::filesystem::path &program);

} // namespace mixtune
