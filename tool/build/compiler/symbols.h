// The symbols of objects and libraries, as nm lists them.
#pragma once

#include <filesystem>
#include <set>
#include <string>
#include <vector>

namespace mixtune {

/// An object, a member of an archive, or a shared library.
struct ObjectSymbols {
  std::string name;              ///< Of the file or the member, without folders.
  std::set<std::string> sources; ///< The files that it says it was compiled from, without folders.
  std::set<std::string> defined; ///< Mangled, and only those that other objects can see.
  std::set<std::string> undefined;
};

/// Whether the file begins as an object, an archive or a shared library does. A linker script does not.
bool holds_symbols(const std::filesystem::path &file);

/// Throws Error (usage) if nm cannot read the file.
std::vector<ObjectSymbols> read_symbols(const std::filesystem::path &file);

} // namespace mixtune
