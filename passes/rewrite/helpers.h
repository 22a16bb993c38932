// The functions that a patch brings along, so that binary files keep their format while memory changes its own.
#pragma once

#include "passes/model/site.h"

namespace mixtune {

/// The helper's definition, for a buffer in the format `memory` and a file in the other one.
std::string helper_text(Helper helper, Format memory, std::string_view newline);

} // namespace mixtune
