// Whether the readers understand what a check says about its source.
#pragma once

#include "tool/config/check.h"

namespace mixtune {

/// Throws Error (usage) for a bad regular expression, or for `records` that name no types.
void require_readable(const Check &check);

} // namespace mixtune
