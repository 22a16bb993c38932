#include "passes/analyze/walk/arithmetic/frames.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

Range operand_text(Scope &scope, const Expr *expr) {
  if (expr == nullptr || expr->getType()->isAnyComplexType() || isa<InitListExpr>(expr->IgnoreImplicit())) return {};
  if (const auto *binary = dyn_cast<BinaryOperator>(expr->IgnoreImplicit());
      binary != nullptr && (binary->isCommaOp() || binary->isAssignmentOp()))
    return {};
  const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange());
  return text && text->is_plain() ? text->range : Range();
}

} // namespace

void note_texts(Scope &scope, NodeId root) {
  if (!scope.owns_text() || scope.statement == Statement::atomic) return;
  for (const NodeId part : scope.tree(root)) {
    Node &node = scope.node(part);
    const Origin &origin = scope.origins[part];
    if (node.op == Op::load) node.text = operand_text(scope, origin.access);
    if (node.op == Op::constant) node.text = operand_text(scope, origin.expr);
    if (node.op != Op::store) continue;
    // The value of a plain store may be a compound assignment too, but is then a load.
    const auto *update = dyn_cast<CompoundAssignOperator>(origin.expr);
    node.updates = update != nullptr && !scope.origins[origin.operands.front()].operands.empty();
    node.text = operand_text(scope, node.updates ? update->getRHS() : origin.expr);
  }
}

void note_zeroed(const Scope &scope, SlotId slot) {
  if (slot != none) scope.body().zeroed.push_back(slot);
}

bool may_start_at_zero(const ValueDecl *decl, QualType type) {
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (type->isPointerType() || type->isReferenceType()) return false;
  if (!is_number(type))
    return !type->isArrayType() || !is_number(decl->getASTContext().getBaseElementType(type)) || variable == nullptr ||
           !variable->hasLocalStorage();
  if (variable == nullptr) return !isa<FunctionDecl>(decl);
  return !variable->hasLocalStorage() && variable->getAnyInitializer() == nullptr;
}

} // namespace mixtune::analyze
