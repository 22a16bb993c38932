// What every model must satisfy, so that the code that reads one need not check.
#pragma once

#include "passes/model/model.h"

#include <span>

namespace mixtune {

/// Checks that each id points into its list, that lists which name each other agree, that trees and nests have no
/// cycles, and that each site has what its kind needs. Throws Error (usage), with `origin` as its place.
void verify(const Model &model, const std::string &origin);

/// Checks that each range and place lies inside its file. `sources` has the text of the editable files.
void verify_text(const Model &model, std::span<const std::string> sources);

} // namespace mixtune
