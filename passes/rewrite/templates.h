// Makes a C++ function that serves both double and float a template, in place of a clone.
#pragma once

#include "passes/rewrite/edit.h"

#include <optional>

namespace mixtune {

/// The edits that turn the function into a template with one parameter, which is the original text for `double` and
/// the text with the `narrow` edits for `float`. `wide` are the edits of the calls that stay wide, and `calls` the ends
/// of the function's name in all of its calls, which must each name their argument. Empty where that is not sure to
/// build and mean the same, or would save only a few lines.
std::optional<std::vector<Edit>> as_template(const Model &model, std::span<const std::string> sources,
                                             const Function &function, std::span<const Range> calls,
                                             std::span<const Edit> wide, std::span<const Edit> narrow);

} // namespace mixtune
