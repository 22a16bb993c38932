// Integers. The walk follows them for two reasons: every use of a sizeof must be known, and so must every place where
// a clock's reading becomes a floating-point number.
#pragma once

#include "passes/analyze/walk/core/scope.h"

namespace mixtune::analyze {

/// Walks an integer. Whoever calls this decides what becomes of the value; walk() observes it.
Counts counts(Scope &scope, const Expr *expr);
/// The value of one count, or with `none`, a plain number.
Counts count_of(SlotId slot);
Counts sum(Counts first, const Counts &second);
Counts product(Scope &scope, Counts first, const Counts &second);
std::vector<SlotId> factors(const Counts &value);

/// The value is stored in a count. Where there is none to follow it in, it is observed.
void flow(Scope &scope, const Counts &from, SlotId to);
/// The value is used as a plain number, so any sizeof in it must keep its value.
void observe(Scope &scope, const Counts &value, SourceLocation at, const std::string &reason = {});
/// The two values are compared.
void agree(Scope &scope, const Counts &left, const Counts &right, SourceLocation at);
/// Walks an integer whose address is taken, so that anything may read or write it.
void expose_count(Scope &scope, const Expr *lvalue);

/// Walks an expression that is only tested for zero, which no format changes.
void walk_condition(Scope &scope, const Expr *condition);
/// Walks a comparison, a logical operator, or the difference of two pointers.
void compare(Scope &scope, const clang::BinaryOperator *expr);

} // namespace mixtune::analyze
