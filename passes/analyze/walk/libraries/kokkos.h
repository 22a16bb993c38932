// The lambdas and functors that Kokkos runs. Its views and reducers are templates like those of any other library.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// The argument's class, if it is the program's own and the call is a parallel_for or the like.
const clang::CXXRecordDecl *kokkos_functor(Scope &scope, const CallSite &site, const Expr *argument);

/// Each `operator()`, `join`, `init` and `final`, those of its bases too.
std::vector<const FunctionDecl *> methods_that_kokkos_calls(const clang::CXXRecordDecl *functor);

/// Kokkos takes the type of a reduction from the functor's `value_type`, if it has one. `reduced` gives the slot of
/// that reduction.
void follow_value_type(Scope &scope, const clang::CXXRecordDecl *functor, SlotId object,
                       llvm::function_ref<SlotId(const Shape &)> reduced);

} // namespace mixtune::analyze
