// Finds exactly which elements of a buffer a function stores, so that a working copy can hand back those and no others.
//
// The values in the copy cannot tell. A store may leave the very number that the old one was rounded to, and an element
// that the function leaves alone may belong to another thread.
#pragma once

#include "passes/analyze/walk/memory/extents.h"
#include "passes/model/model.h"

namespace mixtune::analyze {

/// They hold under the conditions of `function`. Nothing if the stored elements depend on the data.
std::optional<std::vector<StoredElements>> find_stored_elements(const Accesses &accesses, unsigned parameter,
                                                                const ProvedExtent &extent,
                                                                const WorkingCopy &function);

} // namespace mixtune::analyze
