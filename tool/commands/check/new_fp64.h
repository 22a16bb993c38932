// Finds fp64 arithmetic in the loops that work on narrowed variables, where it gives the gain back.
#pragma once

#include "tool/commands/check/versions.h"

namespace mixtune {

struct WideStatement {
  std::string id; ///< That of its compute format, which stays the same through the patch.
  Place place;
  std::string function;
  /// The fp32 variable that only a literal or a math call drags into fp64. Tuning never leaves such a statement, so
  /// it is new even if nothing was recorded.
  std::string promoted;
};

/// In the narrow version. A function that a loop calls counts as part of that loop.
std::vector<WideStatement> find_wide_statements(const Model &model, const Versions &versions);

} // namespace mixtune
