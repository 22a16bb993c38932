// sizeof and offsetof, and the places that need a size in bytes. Linking decides which sizeof follows which buffer.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

Counts measure_size(Scope &scope, const clang::UnaryExprOrTypeTraitExpr *size);
Counts measure_offset(Scope &scope, const clang::OffsetOfExpr *offset);
/// A new count that is in proportion to the size of `element`.
Counts add_measure(Scope &scope, Element element, SlotId format);
/// Whether the value that has just been walked has a sizeof in its own text.
bool is_measure(const Scope &scope, const Counts &value);

/// Walks the parts, and gives their product.
Counts size_from(Scope &scope, llvm::ArrayRef<const Expr *> parts);
void use_size(Scope &scope, SlotId buffer, Counts size, Purpose purpose, SourceLocation at);

} // namespace mixtune::analyze
