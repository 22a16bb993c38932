// A version of the original in which sizes or timers are inflated on their way to the output. Whatever that changes in
// the output is no result.
#pragma once

#include "passes/rewrite/rewrite.h"

namespace mixtune {

/// Empty if the model has no mark of this kind.
std::vector<ChangedFile> inflate_marks(const Model &model, std::span<const std::string> sources, MarkKind kind);

} // namespace mixtune
