// Proves which elements of its buffers a function uses.
//
// A copy must hold every element that the function can touch, and must not read one that the caller does not have. So
// the first and the last element must each be touched for certain, and every other access must lie between them.
#pragma once

#include "passes/analyze/walk/memory/accesses.h"

namespace mixtune::analyze {

struct ProvedExtent {
  Polynomial first;
  Polynomial end;
  bool written = false;
  bool repeated = false;
};

struct ProvedExtents {
  std::map<unsigned, ProvedExtent> by_parameter;
  std::vector<Polynomial> conditions; ///< The proof holds where each of these is at least zero.
};

ProvedExtents prove_extents(const Accesses &accesses);

} // namespace mixtune::analyze
