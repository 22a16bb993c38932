#include "passes/analyze/walk/memory/reuse.h"

#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/memory/counts.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

bool holds_part(const Stmt *statement, llvm::function_ref<bool(const Stmt *)> test) {
  return statement != nullptr && (test(statement) || llvm::any_of(statement->children(), [&](const Stmt *part) {
                                    return holds_part(part, test);
                                  }));
}

bool names(const Stmt *part, const VarDecl *variable) {
  const auto *name = dyn_cast_or_null<DeclRefExpr>(part);
  return name != nullptr && name->getDecl() == variable;
}

/// Whether a jump from outside can land in the statement.
bool has_entry(const Stmt *statement) {
  if (statement == nullptr) return false;
  if (isa<SwitchStmt>(statement)) return holds_part(statement, [](const Stmt *part) { return isa<LabelStmt>(part); });
  return isa<LabelStmt, SwitchCase>(statement) || llvm::any_of(statement->children(), has_entry);
}

/// Whether a pointer, a reference or a capture could read the variable at a later time than its text stands at.
bool has_other_names(const Stmt *block, const VarDecl *variable) {
  return holds_part(block, [&](const Stmt *parent) {
    const auto *read = dyn_cast<ImplicitCastExpr>(parent);
    if ((read != nullptr && read->getCastKind() == CK_LValueToRValue) || isa<BinaryOperator, ParenExpr>(parent))
      return false;
    return llvm::any_of(parent->children(), [&](const Stmt *part) {
      const auto *expr = dyn_cast_or_null<Expr>(part);
      return expr != nullptr && names(expr->IgnoreParens(), variable);
    });
  });
}

void start_count(Scope &scope, const CompoundStmt *block, const Decl *decl, const Expr *size,
                 const Scope::Assigned &outside) {
  const auto *variable = dyn_cast_or_null<VarDecl>(decl);
  if (variable == nullptr || !variable->isLocalVarDecl() || !variable->hasLocalStorage() ||
      variable->getDeclContext() != scope.current || !variable->getType()->isIntegerType() ||
      !is_count(variable->getType()) ||
      !holds_part(size, [](const Stmt *part) { return isa<UnaryExprOrTypeTraitExpr>(part); }) ||
      holds_part(size, [&](const Stmt *part) { return names(part, variable); }) || has_entry(block) ||
      has_other_names(scope.current->getBody(), variable))
    return;
  // Code after the block, and earlier in a loop, may see any of the values.
  scope.assigned.erase(variable);
  const SlotId wider = outside.contains(variable) ? outside.lookup(variable) : slot_of(scope, variable);
  const SlotId count = scope.assigned[variable] = scope.add_slot(SlotKind::count, Format::follow, scope.function);
  flow(scope, count_of(count), wider);
}

} // namespace

void note_new_sizes(Scope &scope, const CompoundStmt *block, const Stmt *statement, const Scope::Assigned &outside) {
  if (const auto *declarations = dyn_cast<DeclStmt>(statement)) {
    for (const Decl *decl : declarations->decls())
      if (const auto *variable = dyn_cast<VarDecl>(decl)) start_count(scope, block, decl, variable->getInit(), outside);
  } else if (const auto *assignment = dyn_cast<BinaryOperator>(statement);
             assignment != nullptr && assignment->getOpcode() == BO_Assign) {
    if (const auto *name = dyn_cast<DeclRefExpr>(assignment->getLHS()))
      start_count(scope, block, name->getDecl(), assignment->getRHS(), outside);
  }
}

} // namespace mixtune::analyze
