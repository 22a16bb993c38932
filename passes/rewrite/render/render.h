// A plan as new source text.
#pragma once

#include "passes/rewrite/plan/plan.h"
#include "passes/rewrite/rewrite.h"

namespace mixtune {

/// With a `switch_macro`, defining that gives the original program back.
std::vector<ChangedFile> render(const Model &model, std::span<const std::string> sources, const Plan &plan,
                                const std::string &switch_macro);

} // namespace mixtune
