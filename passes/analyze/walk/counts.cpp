// Integers. The walk follows them for two reasons: a sizeof must reach the buffer that it measures, and a clock's
// reading must be known wherever it becomes a floating-point number.
#include "passes/analyze/walk/walk.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

Counts joined(Counts first, const Counts &second) {
  llvm::append_range(first, second);
  return first;
}

Counts one(SlotId slot) { return slot == none ? Counts{} : Counts{slot}; }

Counts measured(Scope &scope, const UnaryExprOrTypeTraitExpr *size) {
  if (size->getKind() != UETT_SizeOf) return {};
  const SlotId slot = size->isArgumentType() ? written_slot(scope, size->getArgumentTypeInfo())
                                             : storage(scope, size->getArgumentExpr());
  return one(slot != none ? slot : layout_slot(scope, size->getTypeOfArgument(), size->getExprLoc()));
}

/// The count that an lvalue names, which is the same for every element of an array and every object of a struct.
SlotId count_slot(Scope &scope, const Expr *lvalue) {
  lvalue = unwrap(lvalue);
  if (const auto *name = dyn_cast<DeclRefExpr>(lvalue))
    return isa<VarDecl>(name->getDecl()) ? use_slot(scope, name->getDecl()) : none;
  if (const auto *member = dyn_cast<MemberExpr>(lvalue)) {
    walk(scope, member->getBase());
    const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
    if (field == nullptr) return none;
    if (llvm::is_contained({"timeval", "timespec", "tms", "timeb"}, plain_name(field->getParent())))
      return scope.facts().clock;
    return scope.unit.text.is_project(field) ? slot_of(scope, field) : none;
  }
  if (const auto *called = dyn_cast<CallExpr>(lvalue)) return call(scope, called).slot;
  if (const auto *converted = dyn_cast<CastExpr>(lvalue)) {
    if (converted->getCastKind() == CK_LValueBitCast)
      escape(scope, converted->getSubExpr(), "its bits are read as an integer");
    else
      walk(scope, converted->getSubExpr());
    return none;
  }
  walk_children(scope, lvalue);
  return none;
}

/// `pitch / 8` takes bytes for a number of doubles.
bool assumes_format(const BinaryOperator *expr) {
  const auto *divisor = dyn_cast<IntegerLiteral>(expr->getRHS()->IgnoreParenImpCasts());
  if (divisor == nullptr || !isa<DeclRefExpr, MemberExpr>(expr->getLHS()->IgnoreParenCasts())) return false;
  const std::uint64_t number = divisor->getValue().getLimitedValue();
  return (expr->getOpcode() == BO_Div && (number == 4 || number == 8)) ||
         (expr->getOpcode() == BO_Shr && (number == 2 || number == 3));
}

Counts binary_counts(Scope &scope, const BinaryOperator *expr) {
  const Expr *left = expr->getLHS();
  const Expr *right = expr->getRHS();
  if (expr->isAssignmentOp()) {
    const SlotId slot = count_slot(scope, left);
    if (is_number(right->getType()))
      sink(scope, right);
    else if (slot != scope.facts().clock)
      flow(scope, counts(scope, right), slot);
    return one(slot);
  }
  if (asks_about_alias(scope, expr)) return {};
  if (expr->isComparisonOp() && is_number(left->getType())) {
    compare_numbers(scope, expr);
    return {};
  }
  if (left->getType()->isPointerType() && right->getType()->isPointerType() && !expr->isLogicalOp() &&
      !expr->isCommaOp() && !is_count(left->getType())) {
    const SlotId first = storage(scope, left);
    scope.tie(first, storage(scope, right));
    return {};
  }
  if (expr->isComparisonOp() || expr->isLogicalOp() || expr->isPtrMemOp()) {
    walk_children(scope, expr);
    return {};
  }
  Counts first = counts(scope, left);
  Counts second = counts(scope, right);
  if (expr->isCommaOp()) return second;
  if (assumes_format(expr))
    leak_size(scope, first, "its size in bytes is divided by a number, not by a sizeof", expr->getExprLoc());
  if (expr->getOpcode() != BO_Div && expr->getOpcode() != BO_Rem) return joined(std::move(first), second);

  // Bytes over a sizeof are elements, so the two must agree. A sizeof over a number assumes a format.
  const auto is_sizeof = [&](SlotId slot) { return scope.facts().slots[slot].kind != SlotKind::count; };
  if (const auto divisor = llvm::find_if(second, is_sizeof); divisor != second.end()) {
    use_size(scope, *divisor, std::move(first), expr->getExprLoc());
    return {};
  }
  if (isa<UnaryExprOrTypeTraitExpr>(left->IgnoreParenImpCasts()) && isa<IntegerLiteral>(right->IgnoreParenImpCasts()) &&
      !first.empty())
    use_size(scope, first.front(), {}, expr->getExprLoc());
  return first;
}

Counts chosen_counts(Scope &scope, const ConditionalOperator *choice) {
  // sizeof(Real) == 4 ? MPI_FLOAT : MPI_DOUBLE follows its sizeof.
  const auto *test = dyn_cast<BinaryOperator>(choice->getCond()->IgnoreParenImpCasts());
  if (is_named(choice->getType(), "MPI_Datatype") && test != nullptr &&
      isa<UnaryExprOrTypeTraitExpr>(test->getLHS()->IgnoreParenImpCasts()))
    return counts(scope, test->getLHS());
  walk(scope, choice->getCond());
  Counts first = counts(scope, choice->getTrueExpr());
  return joined(std::move(first), counts(scope, choice->getFalseExpr()));
}

Counts converted_counts(Scope &scope, const CastExpr *expr) {
  const Expr *operand = expr->getSubExpr();
  if (expr->getCastKind() == CK_LValueToRValueBitCast) {
    escape(scope, operand, "its bits are read as an integer");
    return {};
  }
  return expr->getCastKind() == CK_LValueBitCast ? one(count_slot(scope, expr)) : counts(scope, operand);
}

} // namespace

bool asks_about_alias(Scope &scope, const BinaryOperator *expr) {
  const bool divides = expr->getOpcode() == BO_Div;
  const Expr *number = (divides ? expr->getLHS() : expr->getRHS())->IgnoreParenImpCasts();
  const auto *size =
      dyn_cast<UnaryExprOrTypeTraitExpr>((divides ? expr->getRHS() : expr->getLHS())->IgnoreParenImpCasts());
  if (!(divides || expr->isComparisonOp()) || !isa<IntegerLiteral>(number) || size == nullptr ||
      size->getKind() != UETT_SizeOf || !size->isArgumentType() || !is_number(size->getArgumentType()))
    return false;
  const Spelled spelled = spell(scope, size->getArgumentTypeInfo());
  if (!spelled.is_simple() || spelled.leaves.front().alias == none) return false;
  scope.facts().size_questions.insert(spelled.leaves.front().range);
  return true;
}

Counts counts(Scope &scope, const Expr *expr) {
  if (const SlotId datatype = mpi_datatype(scope, expr); datatype != none) return {datatype};
  expr = unwrap(expr);
  if (!is_count(expr->getType())) {
    walk(scope, expr);
    return {};
  }
  Counts found;
  if (const auto *size = dyn_cast<UnaryExprOrTypeTraitExpr>(expr))
    found = measured(scope, size);
  else if (const auto *binary = dyn_cast<BinaryOperator>(expr))
    found = binary_counts(scope, binary);
  else if (const auto *choice = dyn_cast<ConditionalOperator>(expr))
    found = chosen_counts(scope, choice);
  else if (const auto *converted = dyn_cast<CastExpr>(expr))
    found = converted_counts(scope, converted);
  else if (const auto *unary = dyn_cast<UnaryOperator>(expr))
    found = counts(scope, unary->getSubExpr());
  else if (const auto *list = dyn_cast<InitListExpr>(expr); list != nullptr && list->getNumInits() == 1)
    found = counts(scope, list->getInit(0));
  else
    found = one(count_slot(scope, expr));
  if (is_named(expr->getType(), "clock_t") || is_named(expr->getType(), "time_t")) found.push_back(scope.facts().clock);
  return found;
}

void flow(Scope &scope, const Counts &from, SlotId to) {
  if (to == none || scope.facts().slots[to].kind != SlotKind::count) return;
  for (const SlotId source : from)
    if (source != to) scope.body().count_flows.push_back({source, to});
}

void use_size(Scope &scope, SlotId buffer, Counts size, SourceLocation at) {
  if (buffer != none)
    scope.body().size_uses.push_back(
        {buffer, std::move(size), {"its size in bytes is not written with its own sizeof", scope.place(at)}});
}

void leak_size(Scope &scope, Counts size, const std::string &reason, SourceLocation at) {
  if (!size.empty()) scope.body().size_uses.push_back({none, std::move(size), {reason, scope.place(at)}});
}

} // namespace mixtune::analyze
