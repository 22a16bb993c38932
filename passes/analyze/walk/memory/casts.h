// Pointer casts, and memory that is reached as bytes. Each cast from or to `void *` adds a view of the memory.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Follows a pointer cast. Gives the result's slot.
SlotId convert_pointer(Scope &scope, SlotId slot, QualType from, QualType to);
/// Notes that the memory is seen as an array of `pointee`. Makes a slot for it if `memory` is `none`.
SlotId add_view(Scope &scope, SlotId memory, QualType pointee);
/// Notes that the numbers of the slot, which may be `none`, share their bytes with another type. That pins them.
void note_bits(Scope &scope, SlotId slot, const std::string &reason, SourceLocation at);
/// The same for an object of this type, with the fields of its struct.
void note_bits(Scope &scope, SlotId slot, QualType type, const std::string &reason, SourceLocation at);
/// Walks `(double *)(header + 1)`, and gives its slot. `none`, with nothing walked, for any other cast.
SlotId past_header(Scope &scope, const clang::CastExpr *expr);

/// The expression under any casts to `void *` or `char *`.
const Expr *without_byte_casts(const Expr *expr);
/// The slot of the memory that a pointer leads to, whatever its type.
SlotId raw_memory(Scope &scope, const Expr *pointer);
/// The same for `p` in `&p`, where an allocator puts its result.
SlotId pointed_memory(Scope &scope, const Expr *address);

bool is_byte_pointer(QualType type);
/// A local `char *`. It has a slot, so that it can step through numbers by their sizeof. Any other use pins it.
bool is_byte_cursor(const clang::ValueDecl *decl);
/// The memory that a `char *` leads to, where the pointer is only moved or cast.
SlotId byte_address(Scope &scope, const Expr *bytes);
/// Walks `cursor = ...` or `cursor += ...`. False for any other operator.
bool move_byte_cursor(Scope &scope, const clang::BinaryOperator *assignment);

} // namespace mixtune::analyze
