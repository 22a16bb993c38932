// Checks that a switchable patch gives the original program back when it is turned off.
#pragma once

#include "tool/build/project.h"
#include "tool/measure/original/input_set.h"

namespace mixtune {

/// The macro that was asked for, or else that of a merged patch, which promises the original program.
std::string switch_to_use(const Project &project, const std::string &asked);

/// Why the vector's patch does not, as a clause. Empty if it does, or if the patch has no switch.
std::string find_switch_failure(Project &project, InputSet &inputs, const Vector &vector);

} // namespace mixtune
