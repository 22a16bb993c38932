// A drift that is measured in fp32 can be 0 whatever its true size. So a finalist must also pass with its instruments
// wide.
#pragma once

#include "ga/predict/problem.h"
#include "tool/build/project.h"
#include "tool/measure/original/input_set.h"

namespace mixtune {

/// For a float build. Throws Error if a check would pass a zero, and an instrument cannot be widened.
void require_wide_instruments(const Config &config, InputSet &inputs, const Problem &problem);

/// Why the vector does not, as a clause. Empty if it does, or if no check would pass a zero.
std::string find_hidden_drift(Project &project, InputSet &inputs, const Problem &problem, const Vector &vector);

} // namespace mixtune
