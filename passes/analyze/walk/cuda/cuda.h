// CUDA: the runtime's memory calls, dynamic shared memory, and the device functions that exist for each format.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

std::optional<Result> cuda_call(Scope &scope, const CallSite &site);
/// Ties the size in `<<<...>>>` to the kernel's dynamic shared memory.
void walk_launch(Scope &scope, const clang::CUDAKernelCallExpr *launch);
/// False unless the variable is `extern __shared__`.
bool declare_shared_memory(Scope &scope, const clang::VarDecl *variable, SlotId slot);

} // namespace mixtune::analyze
