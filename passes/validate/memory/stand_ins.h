// Guesses from a signature what a function without a body does with memory and sizes.
#pragma once

#include "passes/validate/memory/flows.h"

namespace mixtune::validate {

/// `after` has another name than `before` if the patch has replaced the call. `kept` is the memory that libraries
/// keep for the program and later hand back, such as a thread's result.
Body stand_in_for(const clang::FunctionDecl *before, const clang::FunctionDecl *after, Cell kept);

} // namespace mixtune::validate
