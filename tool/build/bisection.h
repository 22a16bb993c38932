// Cuts a vector that has a fault down to one unit that causes it.
#pragma once

#include "passes/model/model.h"

#include <functional>

namespace mixtune {

/// The unit whose change brings the fault in, after those before it. `none` if the vector changes nothing.
UnitId first_unit_at_fault(const Model &model, const Vector &vector,
                           const std::function<bool(const Vector &)> &has_fault);

/// Where the unit's first variable is declared.
Place place_of(const Model &model, UnitId unit);

} // namespace mixtune
