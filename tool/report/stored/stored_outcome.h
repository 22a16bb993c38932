// An outcome on disk, from which `mixtune report` makes the reports again.
#pragma once

#include "tool/measure/outcome.h"

#include <filesystem>

namespace mixtune {

/// Of the model, only the files, variables, units and the nodes that name a variable are kept.
void store_outcome(const Outcome &outcome, const std::filesystem::path &folder);

/// Throws Error (usage) if there is none, or if it is damaged or of another format.
Outcome load_outcome(const std::filesystem::path &folder);

} // namespace mixtune
