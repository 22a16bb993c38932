// Finds the Clang that goes with the analyzer and the profiler, on the machine where mixtune runs.
#pragma once

#include <filesystem>

namespace mixtune {

struct Clang {
  std::filesystem::path program;
  std::filesystem::path resources; ///< Its own headers and runtimes. A program that only links Clang guesses wrongly.
};

/// The first Clang of the version that mixtune was built with: the one in $MIXTUNE_CLANG, or else one beside mixtune,
/// the build's own, or one in PATH. Throws Error (usage).
const Clang &find_clang();

} // namespace mixtune
