// What goes to code that cannot be seen, and what such code can name.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Walks an expression whose storage or value goes to code that cannot be seen. Gives the slot that it has pinned.
SlotId escape(Scope &scope, const Expr *expr, const std::string &reason, const std::string &remedy = {});
/// The same for each operand of a construct that the walk has no rule for.
void escape_operands(Scope &scope, const clang::Stmt *unknown, const std::string &reason = {});

/// Records a function or global under its names to the linker.
void note_symbol(Scope &scope, const clang::DeclaratorDecl *decl, bool defined);
/// The program names a symbol in a string, so whatever has that name keeps its type.
void note_named_symbol(Scope &scope, llvm::StringRef name, const std::string &reason);

/// escape(), for an expression whose bits are read as another type.
void escape_bits(Scope &scope, const Expr *expr, const std::string &reason);

} // namespace mixtune::analyze
