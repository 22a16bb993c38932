// Where the results of a run lie.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace mixtune {

/// What one run left behind.
struct RunFiles {
  std::filesystem::path out;        ///< Its standard output.
  std::filesystem::path err;        ///< Its standard error.
  std::filesystem::path folder;     ///< Where it ran. A check's file and what mixtune.h records are found from here.
  std::vector<std::string> written; ///< The files that it made or changed, named from `folder`. Set for the original.
};

} // namespace mixtune
