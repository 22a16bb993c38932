// Checks that a build of a patch is the program that it was before.
#pragma once

#include "tool/build/project.h"
#include "tool/measure/original/input_set.h"

namespace mixtune {

/// "on input 1: ...", if the results of `after` are not exactly those of `before`. Empty if they are.
std::string find_other_results(InputSet &inputs, const Built &before, const Built &after);

/// For a patch of the project's own float build: a unit whose widening changes the default build, with its pin.
std::optional<std::pair<UnitId, Pin>> find_change_to_default(Project &project, InputSet &inputs, const Vector &vector);

} // namespace mixtune
