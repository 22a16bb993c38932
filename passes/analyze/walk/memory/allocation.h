// The C library's functions on raw memory: allocating, copying, filling and sorting, and handing it to a thread.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

std::optional<Result> memory_call(Scope &scope, const CallSite &site);
/// raw_memory(), for a call that reads or writes `scale` times the product of `sizes` bytes. It does not walk `sizes`.
SlotId accessed_memory(Scope &scope, const Expr *pointer, llvm::ArrayRef<const Expr *> sizes, std::uint64_t scale = 1);
/// Pins memory that is filled with any other byte than zero.
void require_zero_fill(Scope &scope, SlotId slot, const Expr *byte);

} // namespace mixtune::analyze
