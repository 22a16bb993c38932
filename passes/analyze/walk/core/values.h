// Expressions of type float or double, which become trees of nodes.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// How closely a value must match what it is stored in.
enum class Fit : std::uint8_t {
  converts,
  deduced, ///< The variable is spelled out if they differ.
  braces,  ///< It may not narrow.
  exact,
};

/// Looks through parentheses and the nodes that only manage temporaries.
const Expr *unwrap(const Expr *expr);
/// Whether it reads a variable, even if C makes no lvalue of it, as with `x++` or `f().x`.
bool names_storage(const Expr *expr);
NodeId value(Scope &scope, const Expr *expr);
/// Gives the store's node.
NodeId store(Scope &scope, const Expr *expr, SlotId slot, Fit fit, Role role = Role::plain);
/// The value leaves the model. With `exact`, it must still have its original type.
void sink(Scope &scope, const Expr *expr, Fit fit = Fit::converts);
void convert_to_integer(Scope &scope, const Expr *expr, Fit fit);
/// Walks `=`, `+=` and the like, and gives the slot assigned to.
SlotId assign_number(Scope &scope, const clang::BinaryOperator *assignment);
void compare_numbers(Scope &scope, const clang::BinaryOperator *comparison);

} // namespace mixtune::analyze
