// Lists what one declaration's code does that a patch could change unseen.
#pragma once

#include "passes/validate/version.h"

#include <clang/AST/Expr.h>

namespace mixtune::validate {

enum class UseKind : std::uint8_t {
  name,     ///< Of a function, which is how each call begins, or of a static variable or an enumerator.
  binding,  ///< A value that outlives its statement: one that is returned, or that initialises a variable or a member.
  cast,     ///< Of a pointer or a reference, to another type.
  constant, ///< An integer constant that is not part of a larger one.
  typed,    ///< A variable, or an expression whose types in the original matter to the flow of memory and sizes.
  operand,  ///< Of assembly code or of va_arg.
  identity, ///< A type that is told from others at run time: by typeid, a downcast, `throw` or a handler.
};

struct Use {
  UseKind kind = UseKind::name;
  clang::SourceLocation location;
  const clang::Expr *expression = nullptr;
  const clang::ValueDecl *named = nullptr;
  clang::QualType type;
  llvm::APSInt value = llvm::APSInt(); ///< For a constant.
};

/// `decl` is a function, a variable, a field or an enumerator. A library may lay out and copy each format as it likes,
/// so only the project's own code has more than names, identities and the bindings that leave a function.
std::vector<Use> uses_in(const clang::ValueDecl *decl, bool is_own);

} // namespace mixtune::validate
