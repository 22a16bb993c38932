// Has the validator check a vector's patch, and cuts a vector that fails down to the units at fault.
#pragma once

#include "tool/build/project.h"

namespace mixtune {

/// Each unit at fault, with the pin that it needs. With all of them left as they are, the patch is valid. A project
/// that came from a saved model gets a warning, and no units, if Clang cannot read it here.
std::map<UnitId, Pin> find_invalid_units(Project &project, Vector vector);

} // namespace mixtune
