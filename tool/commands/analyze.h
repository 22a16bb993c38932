// `mixtune analyze`: the model, for people, for scripts or for Graphviz.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

struct AnalyzeOptions {
  ConfigOptions project;
  bool json = false;
  bool dot = false;
  std::string why; ///< A variable's id, or a glob.
};

std::string analyze(const AnalyzeOptions &options);

} // namespace mixtune
