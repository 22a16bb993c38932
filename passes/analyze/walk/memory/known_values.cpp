#include "passes/analyze/walk/memory/known_values.h"

#include <clang/AST/ASTContext.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

/// The variable that the head of a loop starts, with its first value.
std::pair<const VarDecl *, const Expr *> loop_start(const Stmt *init) {
  if (const auto *assignment = dyn_cast_or_null<BinaryOperator>(init);
      assignment != nullptr && assignment->getOpcode() == BO_Assign)
    return {named_variable(assignment->getLHS()), assignment->getRHS()};
  const auto *declaration = dyn_cast_or_null<DeclStmt>(init);
  const auto *variable =
      declaration != nullptr && declaration->isSingleDecl() ? dyn_cast<VarDecl>(declaration->getSingleDecl()) : nullptr;
  return {variable, variable == nullptr ? nullptr : variable->getInit()};
}

/// Zero unless the expression only moves the counter by a constant.
std::int64_t loop_step(const Expr *increment, const VarDecl *counter, const ASTContext &ast) {
  if (const auto *unary = dyn_cast_or_null<UnaryOperator>(increment);
      unary != nullptr && unary->isIncrementDecrementOp() && named_variable(unary->getSubExpr()) == counter)
    return unary->isIncrementOp() ? 1 : -1;
  const auto *update = dyn_cast_or_null<CompoundAssignOperator>(increment);
  Expr::EvalResult step;
  if (update == nullptr || named_variable(update->getLHS()) != counter || !update->getRHS()->EvaluateAsInt(step, ast))
    return 0;
  const int sign = update->getOpcode() == BO_AddAssign ? 1 : update->getOpcode() == BO_SubAssign ? -1 : 0;
  return sign * step.Val.getInt().tryExtValue().value_or(0);
}

} // namespace

bool is_index_type(QualType type, const ASTContext &ast) {
  return type->isIntegerType() && !type.isVolatileQualified() && ast.getIntWidth(type) >= ast.getIntWidth(ast.IntTy);
}

bool KnownValues::is_private(const VarDecl *variable) const {
  return variable != nullptr && variable->hasLocalStorage() && !uses_.aliased.contains(variable) &&
         !variable->getType()->isReferenceType();
}

std::optional<Polynomial> KnownValues::integer(const Expr *expr) const {
  expr = expr->IgnoreParens();
  if (Expr::EvalResult known; expr->getType()->isIntegerType() && expr->EvaluateAsInt(known, *ast_))
    return known.Val.getInt().tryExtValue();
  if (!is_index_type(expr->getType(), *ast_)) return std::nullopt;
  if (const auto *converted = dyn_cast<CastExpr>(expr)) return integer(converted->getSubExpr());
  if (const auto known = integers.find(named_variable(expr)); known != integers.end()) return known->second;
  const auto *binary = dyn_cast<BinaryOperator>(expr);
  if (binary == nullptr || (!binary->isAdditiveOp() && binary->getOpcode() != BO_Mul)) return std::nullopt;
  const std::optional<Polynomial> left = integer(binary->getLHS());
  const std::optional<Polynomial> right = integer(binary->getRHS());
  if (!left || !right) return std::nullopt;
  return binary->getOpcode() == BO_Mul   ? *left * *right
         : binary->getOpcode() == BO_Add ? *left + *right
                                         : *left - *right;
}

std::optional<Pointer> KnownValues::moved(const Expr *base, const Expr *step, int sign) const {
  std::optional<Pointer> address = pointer(base);
  if (!address) return std::nullopt;
  const std::optional<Polynomial> distance = integer(step);
  address->offset = address->offset && distance ? std::optional(*address->offset + (*distance * sign)) : std::nullopt;
  return address;
}

std::optional<Pointer> KnownValues::pointer(const Expr *expr) const {
  expr = expr->IgnoreParens();
  if (!expr->getType()->isPointerType()) return std::nullopt;
  if (const auto *converted = dyn_cast<CastExpr>(expr))
    return converted->getCastKind() == CK_NoOp || converted->getCastKind() == CK_LValueToRValue
               ? pointer(converted->getSubExpr())
               : std::nullopt;
  if (const auto known = pointers.find(named_variable(expr)); known != pointers.end()) return known->second;
  if (const auto *address = dyn_cast<UnaryOperator>(expr); address != nullptr && address->getOpcode() == UO_AddrOf)
    return element(address->getSubExpr());
  const auto *sum = dyn_cast<BinaryOperator>(expr);
  if (sum == nullptr || !sum->isAdditiveOp()) return std::nullopt;
  return moved(sum->getLHS(), sum->getRHS(), sum->getOpcode() == BO_Add ? 1 : -1);
}

std::optional<Pointer> KnownValues::element(const Expr *lvalue) const {
  lvalue = lvalue->IgnoreParens();
  if (const auto *indexed = dyn_cast<ArraySubscriptExpr>(lvalue))
    return moved(indexed->getBase(), indexed->getIdx(), 1);
  const auto *target = dyn_cast<UnaryOperator>(lvalue);
  return target != nullptr && target->getOpcode() == UO_Deref ? pointer(target->getSubExpr()) : std::nullopt;
}

std::optional<std::pair<const VarDecl *, CountedLoop>> KnownValues::counted(const ForStmt *loop) const {
  const auto [counter, start] = loop_start(loop->getInit());
  const auto *test = dyn_cast_or_null<BinaryOperator>(loop->getCond());
  if (!is_private(counter) || start == nullptr || !is_index_type(counter->getType(), *ast_) || test == nullptr ||
      !test->isRelationalOp() || named_variable(test->getLHS()) != counter ||
      VariableUses(loop->getBody()).changes(counter))
    return std::nullopt;
  const std::int64_t step = loop_step(loop->getInc(), counter, *ast_);
  const bool ascends = test->getOpcode() == BO_LT || test->getOpcode() == BO_LE;
  const std::optional<Polynomial> first = integer(start);
  std::optional<Polynomial> last = integer(test->getRHS());
  if (step == 0 || (step > 0) != ascends || !first || !last) return std::nullopt;
  if (test->getOpcode() == BO_LT || test->getOpcode() == BO_GT) last = *last - (ascends ? 1 : -1);
  return {{counter,
           {.low = ascends ? *first : *last,
            .high = ascends ? *last : *first,
            .ascends = ascends,
            .stride = std::abs(step),
            .can_leave = can_leave_loop(loop->getBody())}}};
}

} // namespace mixtune::analyze
