#include "passes/analyze/walk/memory/counts.h"

#include "passes/analyze/walk/core/calls.h"
#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/libraries/count_tables.h"
#include "passes/analyze/walk/libraries/io.h"
#include "passes/analyze/walk/libraries/mpi.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/sizes.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

constexpr const char *used_as_number = "its size in bytes is also used as a plain number";

Counts plain_number() { return {Product{}}; }

/// A count that takes each of these values.
Counts gathered(Scope &scope, const Counts &values) {
  const SlotId count = scope.add_slot(SlotKind::count, Format::follow, scope.function);
  flow(scope, values, count);
  return count_of(count);
}

bool is_literal_number(const Expr *expr, std::initializer_list<std::uint64_t> numbers) {
  const auto *literal = dyn_cast<IntegerLiteral>(expr->IgnoreParenCasts());
  return literal != nullptr && llvm::is_contained(numbers, literal->getValue().getLimitedValue());
}

/// The count that an lvalue names, which is the same for every object of a struct. Most arrays of integers have none.
SlotId count_slot(Scope &scope, const Expr *lvalue) {
  lvalue = unwrap(lvalue);
  if (const SlotId table = table_element(scope, lvalue); table != none) return table;
  if (const auto *name = dyn_cast<DeclRefExpr>(lvalue)) {
    scope.followed(name);
    return isa<VarDecl>(name->getDecl()) ? use_slot(scope, name->getDecl()) : none;
  }
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    scope.followed(member);
    walk(scope, member->getBase());
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (field == nullptr) return isa<VarDecl>(member->getMemberDecl()) ? slot_of(scope, member->getMemberDecl()) : none;
    if (llvm::is_contained({"timeval", "timespec", "tms", "timeb"}, plain_name(field->getParent())))
      return scope.facts().clock;
    return scope.unit.text.is_project(field) ? slot_of(scope, field) : none;
  }
  if (const auto *called = dyn_cast<CallExpr>(lvalue)) return call(scope, called).slot;
  if (const auto *converted = dyn_cast<CastExpr>(lvalue)) {
    if (converted->getCastKind() == CK_LValueBitCast)
      escape_bits(scope, converted->getSubExpr(), "its bits are read as an integer");
    else
      walk(scope, converted->getSubExpr());
  } else if (const auto *property = dyn_cast<PseudoObjectExpr>(lvalue)) {
    walk(scope, property->getSyntacticForm());
  } else if (isa<ArraySubscriptExpr, UnaryOperator, BinaryOperator, AbstractConditionalOperator, StmtExpr,
                 MSPropertyRefExpr>(lvalue)) {
    walk_children(scope, lvalue);
  } else {
    escape_operands(scope, lvalue);
  }
  return none;
}

/// `(uintptr_t)p % 32` asks how a pointer is aligned.
bool tests_alignment(Scope &scope, BinaryOperatorKind kind, const Expr *left, const Expr *right) {
  const auto *address = dyn_cast<CastExpr>(left->IgnoreParenImpCasts());
  if (address == nullptr || address->getCastKind() != CK_PointerToIntegral || right->isValueDependent()) return false;
  const std::optional<llvm::APSInt> mask = right->getIntegerConstantExpr(scope.unit.ast);
  if (kind != BO_Rem && (kind != BO_And || !mask || mask->getActiveBits() > 16)) return false;
  scope.note_address(raw_memory(scope, address->getSubExpr()), AddressUse::promised);
  walk(scope, right);
  return true;
}

Counts quotient(Scope &scope, const Counts &bytes, const Counts &divisor, const BinaryOperator *expr) {
  // Bytes over a sizeof are elements.
  if (is_measure(scope, divisor)) {
    scope.memory().agreements.push_back({bytes, divisor, scope.place(expr->getExprLoc())});
    return plain_number();
  }
  // A helper turns the bytes that it has moved back into its caller's items.
  if (is_file_helper(scope.current)) return plain_number();
  observe(scope, divisor, expr->getExprLoc());
  const bool shifts = expr->isShiftOp() || expr->isShiftAssignOp();
  // Bytes are divided by an alignment or a kibibyte. A small divisor is the size of some type.
  Expr::EvalResult known;
  if (!expr->getRHS()->isValueDependent() && expr->getRHS()->EvaluateAsInt(known, scope.unit.ast) &&
      known.Val.getInt() < (shifts ? 4 : 16))
    observe(scope, bytes, expr->getExprLoc(), "its size in bytes is divided by a number, not by a sizeof");
  // What is rounded is no longer in proportion to a sizeof.
  return sum(bytes, plain_number());
}

Counts arithmetic_counts(Scope &scope, const Counts &left, const Counts &right, const BinaryOperator *expr) {
  const SourceLocation at = expr->getExprLoc();
  switch (expr->isCompoundAssignmentOp() ? BinaryOperator::getOpForCompoundAssignment(expr->getOpcode())
                                         : expr->getOpcode()) {
  case BO_Add: return sum(left, right);
  case BO_Mul: return product(scope, left, right);
  case BO_Shl: observe(scope, right, at); return left;
  case BO_Sub:
    // `bytes + alignment - 1` rounds up, but `bytes - 8` takes off one double.
    if (!is_literal_number(expr->getRHS(), {1})) agree(scope, left, right, at);
    return sum(left, right);
  case BO_Div:
  case BO_Rem:
  case BO_Shr: return quotient(scope, left, right, expr);
  default: return sum(sum(left, right), plain_number());
  }
}

Counts assigned_counts(Scope &scope, const BinaryOperator *expr) {
  const SlotId slot = count_slot(scope, expr->getLHS());
  Counts value = counts(scope, expr->getRHS());
  if (expr->isCompoundAssignmentOp()) value = arithmetic_counts(scope, count_of(slot), value, expr);
  if (slot != scope.facts().clock) flow(scope, value, slot);
  return count_of(slot);
}

Counts binary_counts(Scope &scope, const BinaryOperator *expr) {
  const Expr *left = expr->getLHS();
  const Expr *right = expr->getRHS();
  if (expr->isAssignmentOp()) return assigned_counts(scope, expr);
  if (expr->isCommaOp()) {
    discard(scope, left);
    return counts(scope, right);
  }
  if (expr->isComparisonOp() || expr->isLogicalOp() || expr->isPtrMemOp() || left->getType()->isPointerType()) {
    compare(scope, expr);
    return plain_number();
  }
  if (tests_alignment(scope, expr->getOpcode(), left, right)) return plain_number();
  const Counts first = counts(scope, left);
  return arithmetic_counts(scope, first, counts(scope, right), expr);
}

Counts unary_counts(Scope &scope, const UnaryOperator *expr) {
  if (expr->getOpcode() == UO_LNot) {
    walk_condition(scope, expr->getSubExpr());
    return plain_number();
  }
  if (expr->isIncrementDecrementOp()) {
    const SlotId slot = count_slot(scope, expr->getSubExpr());
    flow(scope, plain_number(), slot);
    return count_of(slot);
  }
  const Counts operand = counts(scope, expr->getSubExpr());
  return expr->getOpcode() == UO_Not ? sum(operand, plain_number()) : operand;
}

Counts chosen_counts(Scope &scope, const ConditionalOperator *choice) {
  if (const std::optional<Counts> datatype = chosen_mpi_datatype(scope, choice)) return *datatype;
  walk_condition(scope, choice->getCond());
  const Counts first = counts(scope, choice->getTrueExpr());
  const Counts second = counts(scope, choice->getFalseExpr());
  return sum(first, second);
}

Counts converted_counts(Scope &scope, const CastExpr *expr) {
  const Expr *operand = expr->getSubExpr();
  switch (expr->getCastKind()) {
  case CK_LValueBitCast: return count_of(count_slot(scope, expr));
  case CK_LValueToRValueBitCast: escape_bits(scope, operand, "its bits are read as an integer"); return plain_number();
  case CK_PointerToIntegral: escape(scope, operand, "its address is used as an integer"); return plain_number();
  default: return counts(scope, operand);
  }
}

/// The low bits of a size tell its alignment, so even a test for zero depends on the format.
bool takes_low_bits(const Expr *expr) {
  const auto *binary = dyn_cast<BinaryOperator>(expr->IgnoreParenImpCasts());
  return binary != nullptr && (binary->getOpcode() == BO_Rem || binary->getOpcode() == BO_And);
}

bool is_null(Scope &scope, const Expr *expr) {
  return expr->isNullPointerConstant(scope.unit.ast, Expr::NPC_NeverValueDependent) != Expr::NPCK_NotNull;
}

} // namespace

Counts count_of(SlotId slot) { return slot == none ? plain_number() : Counts{Product{slot}}; }

Counts sum(Counts first, const Counts &second) {
  for (const Product &term : second)
    if (!llvm::is_contained(first, term)) first.push_back(term);
  return first;
}

Counts product(Scope &scope, Counts first, const Counts &second) {
  // Multiplying out two sums could take exponential room.
  if (first.size() > 1 && second.size() > 1) first = gathered(scope, first);
  Counts terms;
  for (const Product &left : first)
    for (const Product &right : second) llvm::append_range(terms.emplace_back(left), right);
  return terms;
}

Counts counts(Scope &scope, const Expr *expr) {
  if (const std::optional<Counts> datatype = mpi_datatype(scope, expr)) return *datatype;
  expr = unwrap(expr);
  if (is_number(expr->getType())) {
    convert_to_integer(scope, expr, Fit::converts);
    return plain_number();
  }
  if (!is_count(expr->getType())) {
    walk(scope, expr);
    return plain_number();
  }
  if (is_literal_number(expr, {0})) return {};
  Counts found;
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr))
    found = measure_size(scope, size);
  else if (const auto *offset = dyn_cast<OffsetOfExpr>(expr))
    found = measure_offset(scope, offset);
  else if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    found = binary_counts(scope, binary);
  else if (const auto *choice = dyn_cast<ConditionalOperator>(expr))
    found = chosen_counts(scope, choice);
  else if (const auto *converted = dyn_cast<CastExpr>(expr))
    found = converted_counts(scope, converted);
  else if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    found = unary_counts(scope, unary);
  else if (const auto *list = dyn_cast<InitListExpr>(expr); list != nullptr && list->getNumInits() == 1)
    found = counts(scope, list->getInit(0));
  else
    found = count_of(count_slot(scope, expr));
  if (is_named(expr->getType(), "clock_t") || is_named(expr->getType(), "time_t"))
    found.push_back({scope.facts().clock});
  return found;
}

void expose_count(Scope &scope, const Expr *lvalue) {
  const Counts held = counts(scope, lvalue);
  observe(scope, held, lvalue->getExprLoc());
  for (const SlotId count : factors(held))
    if (count != scope.facts().clock && lvalue->isGLValue()) flow(scope, plain_number(), count);
}

std::vector<SlotId> factors(const Counts &value) {
  std::vector<SlotId> all;
  for (const Product &term : value) llvm::append_range(all, term);
  return all;
}

void flow(Scope &scope, const Counts &from, SlotId to) {
  if (to == none || scope.kind(to) != SlotKind::count) return observe(scope, from, scope.here);
  for (const Product &term : from)
    if (term != Product{to}) scope.memory().flows.push_back({term, to});
}

void observe(Scope &scope, const Counts &value, SourceLocation at, const std::string &reason) {
  for (const SlotId count : factors(value))
    if (scope.observed.insert(count).second)
      scope.memory().observations.push_back({count, {reason.empty() ? used_as_number : reason, scope.place(at)}});
}

void agree(Scope &scope, const Counts &left, const Counts &right, SourceLocation at) {
  if (left.empty() || right.empty()) return;
  if (factors(left).empty() || factors(right).empty()) return observe(scope, sum(left, right), at);
  scope.memory().agreements.push_back({left, right, scope.place(at)});
}

void walk_condition(Scope &scope, const Expr *condition) {
  if (condition == nullptr) return;
  const Expr *inner = unwrap(condition);
  if (is_count(inner->getType()) && !takes_low_bits(inner))
    counts(scope, inner);
  else if (is_byte_pointer(inner->getType()))
    byte_address(scope, inner);
  else
    walk(scope, condition);
}

void compare(Scope &scope, const BinaryOperator *expr) {
  const Expr *left = expr->getLHS();
  const Expr *right = expr->getRHS();
  const Setting<SourceLocation> here(scope.here, expr->getExprLoc());
  if (expr->isPtrMemOp()) return walk_children(scope, expr);
  if (expr->isComparisonOp() && is_number(left->getType())) return compare_numbers(scope, expr);
  if (expr->isLogicalOp() || is_null(scope, left) || is_null(scope, right)) {
    walk_condition(scope, left);
    walk_condition(scope, right);
  } else if (is_count(left->getType()) && is_count(right->getType())) {
    const Counts first = counts(scope, left);
    agree(scope, first, counts(scope, right), expr->getExprLoc());
  } else {
    const SlotId first = storage(scope, left);
    const SlotId both = scope.tie(first, storage(scope, right), TieReason::pointer_comparison);
    if (expr->isAdditiveOp() && left->getType()->isVoidPointerType())
      scope.pin(both, "the difference of its addresses is a number of bytes", expr->getExprLoc());
  }
}

} // namespace mixtune::analyze
