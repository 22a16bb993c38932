// Where a patch can put the definitions that it adds.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// The start of the declaration's line, or of the comment above it. Nothing if other code is on that line before it.
std::optional<Range> place_before(Scope &scope, const clang::Decl *decl);

/// The same for the declaration at file scope that holds the function being walked.
std::optional<Range> definition_place(Scope &scope);
/// A static helper cannot be called from device code, nor from an inline function of C that has external linkage.
bool can_call_helper(const Scope &scope);

} // namespace mixtune::analyze
