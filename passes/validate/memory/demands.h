// The rules for memory and sizes: the views of one piece of memory agree, and each size follows what it measures.
#pragma once

#include "passes/validate/memory/flows.h"

namespace mixtune::validate {

std::vector<Difference> broken_demands(const Flows &flows);

} // namespace mixtune::validate
