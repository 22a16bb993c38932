// Guesses from a signature what a function without a body does with memory and sizes.
#pragma once

#include "passes/validate/memory/flows.h"

namespace mixtune::validate {

/// `after` has another name than `before` if the patch has replaced the call.
Body stand_in_for(const clang::FunctionDecl *before, const clang::FunctionDecl *after);

} // namespace mixtune::validate
