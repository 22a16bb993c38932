// Makes a C++ function that serves both double and float a template, in place of a clone.
#pragma once

#include "passes/rewrite/plan/plan.h"

namespace mixtune {

/// `wide` and `narrow` are the edits of the function's two versions, and `calls` the ends of its name in all of its
/// calls, which must each name their argument. Empty where that is not sure to build and mean the same, or would save
/// only a few lines.
std::optional<Template> as_template(const Model &model, std::span<const std::string> sources, const Function &function,
                                    std::span<const Range> calls, std::span<const Edit> wide,
                                    std::span<const Edit> narrow);

} // namespace mixtune
