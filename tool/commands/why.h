// `mixtune analyze --why`: the chain from a variable to what ties or pins it.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

/// One paragraph for each variable that the id or glob matches. Throws Error (usage) if there is none.
std::string explain_ties(const Model &model, const std::string &glob);

} // namespace mixtune
