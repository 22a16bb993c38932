// Calls of the libraries that are described as data. The buffers of a call share a format, and its name follows them.
#pragma once

#include "passes/analyze/walk/core/calls.h"

namespace mixtune::analyze {

/// Whether the function is such a routine. The program may have written its prototype by hand.
bool is_routine(TranslationUnit &unit, const FunctionDecl *decl);

std::optional<Result> routine_call(Scope &scope, const CallSite &site);

} // namespace mixtune::analyze
