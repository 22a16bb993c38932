// Runs a kernel's threads on the calling thread, one block after another.
#pragma once

#include "tests/cuda_host/module.h"

#include <vector_types.h>

namespace mixtune::cuda_host {

void launch(const host_symbol &kernel, dim3 grid, dim3 block, size_t shared_bytes, void **arguments);

} // namespace mixtune::cuda_host
