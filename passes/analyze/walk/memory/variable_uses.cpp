#include "passes/analyze/walk/memory/variable_uses.h"

#include <clang/AST/StmtCXX.h>
#include <clang/AST/StmtOpenMP.h>

namespace mixtune::analyze {

using namespace clang;

std::vector<const Stmt *> running_parts(const Stmt *statement) {
  if (const auto *directive = dyn_cast<OMPExecutableDirective>(statement))
    return directive->hasAssociatedStmt() ? std::vector{directive->getRawStmt()} : std::vector<const Stmt *>();
  std::vector<const Stmt *> parts;
  if (!isa<UnaryExprOrTypeTraitExpr>(statement)) llvm::append_range(parts, statement->children());
  std::erase(parts, nullptr);
  return parts;
}

bool any_running_part(const Stmt *statement, llvm::function_ref<bool(const Stmt *)> test) {
  return test(statement) ||
         llvm::any_of(running_parts(statement), [&](const Stmt *part) { return any_running_part(part, test); });
}

const VarDecl *named_variable(const Expr *expr) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(expr == nullptr ? nullptr : expr->IgnoreParenImpCasts());
  return name == nullptr ? nullptr : dyn_cast<VarDecl>(name->getDecl());
}

void VariableUses::add(const Stmt *statement) {
  const auto *converted = dyn_cast<ImplicitCastExpr>(statement);
  const auto *binary = dyn_cast<BinaryOperator>(statement);
  const auto *unary = dyn_cast<UnaryOperator>(statement);
  const auto is_name = [](const Expr *expr) { return isa<DeclRefExpr>(expr->IgnoreParens()); };
  if (converted != nullptr && converted->getCastKind() == CK_LValueToRValue && is_name(converted->getSubExpr())) return;
  if (binary != nullptr && binary->isAssignmentOp() && is_name(binary->getLHS())) {
    assigned.insert(named_variable(binary->getLHS()));
    add(binary->getRHS());
  } else if (unary != nullptr && unary->isIncrementDecrementOp() && is_name(unary->getSubExpr())) {
    assigned.insert(named_variable(unary->getSubExpr()));
  } else if (const auto *name = dyn_cast<DeclRefExpr>(statement);
             name != nullptr && !name->getType().isConstQualified()) {
    aliased.insert(named_variable(name));
  } else {
    for (const Stmt *part : running_parts(statement)) add(part);
  }
}

bool can_leave_loop(const Stmt *body) {
  if (isa<ForStmt, WhileStmt, DoStmt, CXXForRangeStmt, SwitchStmt>(body))
    return any_running_part(body, [](const Stmt *part) { return isa<ReturnStmt>(part); });
  return isa<BreakStmt, ReturnStmt>(body) || llvm::any_of(running_parts(body), can_leave_loop);
}

} // namespace mixtune::analyze
