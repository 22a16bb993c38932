// Works out how the project in a folder is built and tested.
#pragma once

#include "tool/commands/init/init.h"

namespace mixtune {

struct BuildGuess {
  std::string table;                 ///< The lines of [build].
  std::vector<std::string> programs; ///< All that a build command makes. The chosen one is first.
};

/// Runs a build command, and the tests that it finds, in a copy of the tree. Throws Error if it gets no program.
BuildGuess guess_build(const std::filesystem::path &folder, const InitOptions &options);

std::string toml_list(const std::vector<std::string> &words);

} // namespace mixtune
