// A plan as new source text.
#pragma once

#include "passes/rewrite/plan/plan.h"
#include "passes/rewrite/rewrite.h"

namespace mixtune {

std::vector<ChangedFile> render(const Model &model, std::span<const std::string> sources, const Plan &plan,
                                const PatchStyle &style);

} // namespace mixtune
