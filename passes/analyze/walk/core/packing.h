// 16-bit storage. Each load and store of it goes through a function of mixtune16.h, so it needs text to wrap. A program
// that has such calls already gets sites that take them away again.
#pragma once

#include "passes/analyze/walk/declarations/spelling.h"

namespace mixtune::analyze {

void keep_unpacked(Scope &scope, SlotId slot);
/// Notes that the slot has 16 bits already, if its type says so.
void note_packed(Scope &scope, const Spelled &spelled, SlotId slot);
void add_load_sites(Scope &scope, NodeId root);
void add_store_site(Scope &scope, NodeId store, const Expr *operand);
/// `old` is the load of the left side.
void add_update_site(Scope &scope, NodeId store, NodeId old, const clang::CompoundAssignOperator *assignment);
/// Notes that an expression is assigned to, bound to a reference, or has its address taken.
void note_place(Scope &scope, const Expr *lvalue, SlotId slot);
/// Whether a template of the standard library works on the types of mixtune16.h.
bool handles_packed(const FunctionDecl *callee, bool has_numbers);
/// "add" for mixtune_add_fp16(), and so on; empty unless it is a function of mixtune16.h.
llvm::StringRef packing_verb(const FunctionDecl *decl);
/// `follow` unless it is a type of mixtune16.h.
Format packed_format(const clang::TypedefNameDecl *decl);
/// The argument of mixtune_to_fp16(), or else the operand itself.
const Expr *without_packing(Scope &scope, const Expr *operand, SlotId slot);
/// The value of a call to another function of mixtune16.h; `none` for any other call.
NodeId packed_value(Scope &scope, const clang::CallExpr *call);

} // namespace mixtune::analyze
