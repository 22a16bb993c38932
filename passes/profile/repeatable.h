// Takes from the compiler and the math library the freedom that would let an emulated program and a patched one differ.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/IR/Function.h>

namespace mixtune {

/// No sum is reordered, and a math function in fp32 is its twin in fp64 with the result rounded. `math_functions` has
/// the fp64 names.
void make_repeatable(llvm::Function &function, const llvm::StringSet<> &math_functions);

} // namespace mixtune
