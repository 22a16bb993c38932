// The edits of sums in lanes and of vector math.
#pragma once

#include "passes/rewrite/plan/site_edits.h"

namespace mixtune {

void add_loop_changes(const Model &model, std::span<const std::string> sources, const Choice &choice,
                      EditsByInstance &edits);

} // namespace mixtune
