// Generated code can have thousands of operations in a row. Once each of those is instrumented, the optimiser and the
// register allocator take quadratic time or worse.
#pragma once

#include <llvm/IR/Function.h>

namespace mixtune {

/// If the function has such a run, cuts it into short blocks and turns its optimisation off. Its values stay the same.
void ease_long_code(llvm::Function &function);

} // namespace mixtune
