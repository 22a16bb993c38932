// `mixtune init`: a first mixtune.toml for the project in a folder.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

struct InitOptions {
  ConfigOptions project;
  std::string command; ///< The project's build, if it is not the obvious one.
  std::string program; ///< Which of the build's executables to tune.
  std::vector<std::string> writable;
};

/// Writes the file, and returns what to tell the user.
std::string init(const InitOptions &options);

} // namespace mixtune
