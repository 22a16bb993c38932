// What the patches that are already in the source have changed, as plain data.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

struct MergedFormats {
  /// By unit: its format before any patch, and the one that the patches gave it. Both are empty if none is merged.
  Vector before;
  Vector after;
  std::vector<std::string> files; ///< The precision vectors that say so.
};

} // namespace mixtune
