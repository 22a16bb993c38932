// Which units can be stored in 16 bits, and which already are.
#pragma once

#include "passes/analyze/link/program.h"

namespace mixtune::analyze {

/// By class of slots.
struct Packing {
  std::set<SlotId> possible;
  std::map<SlotId, Format> stored;
};

Packing find_packing(const Facts &facts, const Program &program);

} // namespace mixtune::analyze
