// Finds what code that is not analysed can see of the program: other targets of the build, objects from other
// languages or from elsewhere, and the callers of a shared library.
#pragma once

#include "passes/model/stored/json.h"
#include "tool/build/builders/build_log.h"

namespace mixtune {

struct Outside {
  std::vector<SeenOutside> files; ///< As in AnalysisRequest.
  std::vector<SeenOutside> symbols;
  std::vector<std::string> warnings; ///< About code that could not be looked into.
  std::optional<OtherConfigurations> others;
};

/// `root` is the tree that the steps ran in.
Outside find_outside(const Config &config, const std::filesystem::path &root, const BuildSteps &steps);

} // namespace mixtune
