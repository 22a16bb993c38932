// Checks scales as one checks physical units: a sum or a comparison needs equal ones, and a product adds them.
#pragma once

#include "passes/dataflow/frames/statements.h"

namespace mixtune {

/// The exponent of a value's scale, as a sum of multiples of those of leaders.
using Powers = std::map<UnitId, double>;

void add_powers(Powers &to, double factor, const Powers &from);

struct Dimensions {
  std::map<NodeId, Powers> of_node;
  std::vector<Powers> equations; ///< The statement needs no conversion but of constants if each is zero.
};

Dimensions find_dimensions(const Statements &statements, NodeId root);

double exponent_of(const Powers &powers, const Shifts &shifts);

} // namespace mixtune
