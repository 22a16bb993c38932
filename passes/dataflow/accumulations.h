// Finds the statements that add to their own target.
#pragma once

#include "passes/model/model.h"

namespace mixtune {

/// For each node, whether it is the store of a statement like `sum += term`.
std::vector<bool> find_accumulations(const Model &model);

} // namespace mixtune
