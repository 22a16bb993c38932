// The size that aligned_alloc is given must be a multiple of its alignment, and half of such a size may not be.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Nothing if the size is a multiple of the alignment whatever its sizeofs give.
std::optional<RoundUp> round_up_to(Scope &scope, const Expr *alignment, const Expr *size);

/// The size inside text that round_up_to() has given, or else `size` itself. Walks the rest of that text, which adds no
/// room that the program may count on.
const Expr *without_round_up(Scope &scope, const Expr *size);

} // namespace mixtune::analyze
