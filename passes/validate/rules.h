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

/// pointers.cpp: where the original converts no pointer, the compiler converts none to another type of number.
Effect new_conversion(const clang::CastExpr *after);

/// choices.cpp: _Generic picks the same case, or the corresponding function.
Effect changed_selection(const Versions &versions, const clang::GenericSelectionExpr *before,
                         const clang::GenericSelectionExpr *after);

/// choices.cpp: a name reaches the variable with the same text.
Effect changed_variable(const Versions &versions, const clang::VarDecl *before, const clang::VarDecl *after);

/// choices.cpp: a method overrides what it did.
Effect changed_overriding(const clang::ValueDecl *before, const clang::ValueDecl *after);

/// choices.cpp: a real stays a real, and an integer keeps its type.
Effect changed_kind(clang::QualType before, clang::QualType after);

/// choices.cpp: what goes where the compiler checks no types, as into assembly code, keeps its type.
Effect changed_operand(clang::QualType before, clang::QualType after);

/// constants.cpp: an integer constant keeps its value, unless it is a size in bytes or the patch has edited it.
Effect changed_constant(Version &patched, const Use &before, const Use &after);

} // namespace mixtune::validate
