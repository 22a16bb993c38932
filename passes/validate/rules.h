// What a patch must keep. Each rule is given a use in the original and the same use in the patched program. If it is
// broken, it completes "the patch would ...".
#pragma once

#include "passes/validate/uses.h"

namespace mixtune::validate {

using Effect = std::optional<std::string>;

struct Versions {
  Version &original;
  Version &patched;
};

/// calls.cpp: a call reaches the corresponding function. `in_own_code` is about the call.
Effect changed_callee(const Versions &versions, const clang::FunctionDecl *before, const clang::FunctionDecl *after,
                      bool in_own_code);

/// temporaries.cpp: no reference that outlives its statement binds to a new temporary.
Effect new_temporary(const clang::Expr *before, const clang::Expr *after);

/// pointers.cpp: a pointer is used as what it points to. `before` is null if the original has no cast there.
Effect mismatched_pointer(const clang::CastExpr *before, const clang::CastExpr *after);

/// constants.cpp: an integer constant keeps its value, unless it is a size in bytes or the patch has edited it.
Effect changed_constant(Version &patched, const Use &before, const Use &after);

} // namespace mixtune::validate
