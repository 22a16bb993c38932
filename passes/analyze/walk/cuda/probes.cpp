#include "passes/analyze/walk/cuda/probes.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

bool takes_probes(const Scope &scope) {
  return scope.facts().has_cuda && scope.current != nullptr && !scope.current->isConstexprSpecified() &&
         scope.statement == Statement::ordinary;
}

bool is_float_or_double(QualType type) {
  return type->isSpecificBuiltinType(BuiltinType::Float) || type->isSpecificBuiltinType(BuiltinType::Double);
}

/// A macro may use its argument in several ways, so only plain text will do.
void put_probe(Scope &scope, NodeId node, ProbeKind kind, const Expr *expr) {
  if (const std::optional<Located> text = scope.unit.text.range(expr->getSourceRange()); text && text->is_plain())
    scope.operation(node).probe = Probe{kind, text->range};
}

/// A probe gives a copy, so it cannot stand where a reference is bound.
void probe_value(Scope &scope, NodeId node) {
  const Expr *expr = scope.origins[node].expr;
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(expr)) expr = temporary->getSubExpr();
  const Expr *written = expr->IgnoreImplicit();
  if ((!expr->isPRValue() && !isa<CompoundAssignOperator>(expr)) || isa<InitListExpr, CXXDefaultArgExpr>(written))
    return;
  const QualType type = written->getType()->isIntegerType() ? expr->getType() : written->getType();
  if (is_float_or_double(type))
    put_probe(scope, node, scalar_format(type) == Format::fp32 ? ProbeKind::fp32 : ProbeKind::fp64, expr);
}

void probe_target(Scope &scope, NodeId old_value, const Expr *target) {
  const auto *name = dyn_cast<DeclRefExpr>(target->IgnoreParens());
  const auto *variable = name == nullptr ? nullptr : dyn_cast<VarDecl>(name->getDecl());
  const bool has_address = variable == nullptr || variable->getStorageClass() != SC_Register;
  if (has_address && target->getType()->isSpecificBuiltinType(BuiltinType::Double))
    put_probe(scope, old_value, ProbeKind::target, target);
}

} // namespace

void add_probes(Scope &scope, NodeId root, const Expr *statement) {
  if (!takes_probes(scope) || statement->isValueDependent() || statement->isEvaluatable(scope.unit.ast)) return;
  const auto *update = dyn_cast<CompoundAssignOperator>(statement);
  for (const NodeId node : scope.tree(root)) {
    const Expr *expr = scope.origins[node].expr;
    if (update != nullptr && expr == update->getLHS())
      probe_target(scope, node, expr);
    else if (scope.node(node).op != Op::compare && scope.node(node).op != Op::library)
      probe_value(scope, node);
  }
}

void add_store_probe(Scope &scope, NodeId store) {
  const SlotId named = scope.operation(store).named;
  if (!takes_probes(scope) || named == none || scope.facts().slots[named].variable == none) return;
  // A cast, an argument or a result may be part of a larger constant.
  const Variable &variable = scope.facts().variables[scope.facts().slots[named].variable].variable;
  const bool is_passed = variable.kind == VariableKind::parameter || variable.kind == VariableKind::result;
  if (variable.kind != VariableKind::cast && (variable.buffer || !is_passed)) probe_value(scope, store);
}

void add_start_probe(Scope &scope, const FunctionDecl *main) {
  const auto *guarded = dyn_cast<CXXTryStmt>(main->getBody());
  const Stmt *body = guarded == nullptr ? main->getBody() : guarded->getTryBlock();
  if (const std::optional<Located> brace = scope.unit.text.token(body->getBeginLoc()); brace && brace->is_plain())
    scope.facts().main_brace = brace->range;
}

} // namespace mixtune::analyze
