// What tuning needs to know of CUDA programs and of this machine's GPUs.
#pragma once

#include "tool/build/builders/builder.h"

namespace mixtune {

bool uses_cuda(const Recipe &recipe);

/// The cards' names, one a line, and which are visible. Throws Error (original_failed) if there is none.
std::string require_gpu();

} // namespace mixtune
