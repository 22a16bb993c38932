// What each unit is to its program, as an expert would sort them before narrowing any.
#pragma once

#include "passes/model/weights.h"

namespace mixtune {

enum class UnitRole : std::uint8_t {
  temporary, ///< A number or a tiny array that lives in one function.
  constant,  ///< Any other single number.
  table,     ///< A buffer that is read far more often than it is written.
  state,     ///< Any other buffer.
};

/// By unit. A compute format counts as a temporary.
std::vector<UnitRole> find_roles(const Model &model, const Weights &weights);

} // namespace mixtune
