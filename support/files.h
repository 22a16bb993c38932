// Whole-file reading and writing, and the hash that tells whether a model is stale.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace mixtune {

/// The file's bytes. Throws Error with the path and the system's reason.
std::string read_file(const std::filesystem::path &path);

/// Throws Error with the path and the system's reason, a full disk included.
void write_file(const std::filesystem::path &path, std::string_view bytes);

/// 32 hexadecimal digits (XXH3).
std::string hash_text(std::string_view bytes);

} // namespace mixtune
