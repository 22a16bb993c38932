// `mixtune apply`: the patch for a vector.
#pragma once

#include "tool/config/config.h"

namespace mixtune {

struct ApplyOptions {
  ConfigOptions project;
  std::string vector;
  std::string uniform;
  std::string model;
  std::string switch_macro;
  bool in_place = false;
};

/// Returns the patch. Notes go to standard error.
std::string apply(const ApplyOptions &options);

} // namespace mixtune
