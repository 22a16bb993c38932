// Expressions that refer to storage. Whatever can refer to the same storage is tied.
#include "passes/analyze/walk/walk.h"

#include <fmt/core.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

SlotId pinned_slot(Scope &scope, const Expr *expr, const std::string &reason) {
  const SlotId slot = scope.fresh(expr);
  scope.pin(slot, reason, expr->getExprLoc());
  return slot;
}

/// A value where its type matters as storage's would: under sizeof or decltype, or bound to a reference.
SlotId slot_of_value(Scope &scope, NodeId node, const Expr *expr) {
  const SlotId slot = scope.fresh(expr);
  tie_tree(scope, node, slot);
  scope.add_access(Op::store, slot, expr, {node});
  return slot;
}

SlotId named_storage(Scope &scope, const ValueDecl *decl, const Expr *name) {
  if (const auto *function = dyn_cast<FunctionDecl>(decl)) return function_pointer(scope, function, name);
  if (!scope.shape(decl->getType()).has_slot()) return none;
  if (const auto *binding = dyn_cast<BindingDecl>(decl)) return storage(scope, binding->getBinding());
  if (const auto *indirect = dyn_cast<IndirectFieldDecl>(decl)) return use_slot(scope, indirect->getAnonField());
  if (!isa<VarDecl, FieldDecl>(decl)) return pinned_slot(scope, name, "it is a template's constant");
  // A static member or variable template whose type is a template parameter.
  const auto *variable = dyn_cast<VarDecl>(decl);
  Scope outside(scope.unit, none);
  if (variable != nullptr && variable->getTemplateInstantiationPattern() != nullptr && variable->hasGlobalStorage() &&
      !variable->isStaticLocal() && spell(outside, variable->getTypeSourceInfo()).self) {
    Spelled spelled = spell_name(scope, name);
    spelled.self |= spelled.leaves.empty();
    const SlotId slot = scope.fresh(name);
    bind(scope, spelled, slot, name->getExprLoc());
    // Each format has a variable of its own, so all who write to it must agree.
    return variable->getType().isConstQualified() ? slot : scope.tie(slot, use_slot(scope, decl));
  }
  return use_slot(scope, decl);
}

SlotId member_storage(Scope &scope, const MemberExpr *member) {
  const SlotId object = storage(scope, member->getBase());
  const auto *field = dyn_cast<FieldDecl>(member->getMemberDecl());
  if (field == nullptr) return named_storage(scope, member->getMemberDecl(), member);
  return scope.shape(field->getType()).has_slot() ? field_slot(scope, field, object) : none;
}

SlotId cast_storage(Scope &scope, const CastExpr *expr) {
  const Expr *operand = expr->getSubExpr();
  const auto *written = dyn_cast<ExplicitCastExpr>(expr);
  const SlotId target = written != nullptr ? written_slot(scope, written->getTypeInfoAsWritten()) : none;
  const Setting<bool> deducing(scope.deducing,
                               scope.deducing ||
                                   (written != nullptr && isa_and_nonnull<DeducedTemplateSpecializationType>(
                                                              written->getTypeAsWritten()->getContainedDeducedType())));
  switch (expr->getCastKind()) {
  case CK_BitCast:
  case CK_LValueBitCast:
    if (const std::optional<SlotId> row = pitched_row(scope, expr)) return scope.tie(target, *row);
    return scope.tie(target, convert_pointer(scope, storage(scope, operand), operand->getType(), expr->getType(),
                                             expr->getExprLoc()));
  case CK_LValueToRValueBitCast: escape(scope, operand, "its bits are read as another type"); return target;
  case CK_IntegralToPointer:
    walk(scope, operand);
    return scope.tie(target, pinned_slot(scope, expr, "its address is computed as an integer"));
  case CK_DerivedToBase:
  case CK_UncheckedDerivedToBase: {
    SlotId slot = storage(scope, operand);
    for (const CXXBaseSpecifier *base : expr->path()) slot = base_slot(scope, *base, slot);
    return scope.tie(target, slot);
  }
  case CK_BaseToDerived: {
    SlotId slot = target;
    for (const CXXBaseSpecifier *base : expr->path()) slot = base_slot(scope, *base, slot);
    scope.tie(slot, storage(scope, operand));
    return target;
  }
  default: break;
  }
  if (scope.shape(expr->getType()).has_slot() && !is_number(operand->getType()))
    return scope.tie(target, storage(scope, operand));
  if (is_number(expr->getType()) && operand->isGLValue()) return scope.tie(target, storage(scope, operand));
  walk(scope, operand);
  return target;
}

SlotId binary_storage(Scope &scope, const BinaryOperator *expr) {
  const Expr *left = expr->getLHS();
  const Expr *right = expr->getRHS();
  if (expr->isAssignmentOp() && is_number(expr->getType())) return assign_number(scope, expr);
  if (expr->isComparisonOp() && is_number(left->getType())) {
    compare_numbers(scope, expr);
    return none;
  }
  if (asks_about_alias(scope, expr)) return none;
  if (expr->isCommaOp() || expr->isPtrMemOp()) {
    walk(scope, left);
    return storage(scope, right);
  }
  if (expr->getOpcode() == BO_Assign) {
    const SlotId slot = storage(scope, left);
    initialize(scope, left->getType(), slot, right, Fit::converts);
    return slot;
  }
  if (!left->getType()->isPointerType()) std::swap(left, right);
  if (!left->getType()->isPointerType() || expr->isLogicalOp()) {
    walk_children(scope, expr);
    return none;
  }
  const SlotId slot = storage(scope, left);
  if (right->getType()->isPointerType()) {
    scope.tie(slot, storage(scope, right));
    return none;
  }
  if (left->getType()->isVoidPointerType())
    use_size(scope, slot, counts(scope, right), expr->getExprLoc());
  else
    walk(scope, right);
  return slot;
}

SlotId new_storage(Scope &scope, const CXXNewExpr *expr) {
  SlotId slot = written_slot(scope, expr->getAllocatedTypeSourceInfo());
  if (expr->getArraySize()) walk(scope, *expr->getArraySize());
  for (const Expr *argument : expr->placement_arguments()) {
    if (argument->getType()->isVoidPointerType())
      slot = scope.tie(slot, convert_pointer(scope, storage(scope, argument), argument->getType(), expr->getType(),
                                             expr->getExprLoc()));
    else
      walk(scope, argument);
  }
  initialize(scope, expr->getAllocatedType(), slot, expr->getInitializer(), Fit::converts);
  return slot;
}

SlotId initialized_storage(Scope &scope, SlotId slot, const Expr *init, Fit fit) {
  initialize(scope, init->getType(), slot, init, fit);
  return slot;
}

/// Expressions that create an object.
std::optional<SlotId> created_storage(Scope &scope, const Expr *expr) {
  if (const auto *constructed = dyn_cast<CXXConstructExpr>(expr)) return construct(scope, constructed);
  if (const auto *allocated = dyn_cast<CXXNewExpr>(expr)) return new_storage(scope, allocated);
  if (isa<InitListExpr, CXXParenListInitExpr>(expr))
    return initialized_storage(scope, scope.fresh(expr), expr, Fit::converts);
  // The elements of a list may decide its type.
  if (const auto *list = dyn_cast<CXXStdInitializerListExpr>(expr))
    return initialized_storage(scope, scope.fresh(expr), list->getSubExpr(),
                               scope.typed_list ? Fit::braces : Fit::exact);
  if (const auto *literal = dyn_cast<CompoundLiteralExpr>(expr))
    return initialized_storage(scope, written_slot(scope, literal->getTypeSourceInfo()), literal->getInitializer(),
                               Fit::converts);
  if (const auto *zero = dyn_cast<CXXScalarValueInitExpr>(expr);
      zero != nullptr && zero->getTypeSourceInfo() != nullptr)
    return written_slot(scope, zero->getTypeSourceInfo());
  if (const auto *lambda = dyn_cast<LambdaExpr>(expr)) {
    walk_lambda(scope, lambda);
    return none;
  }
  return std::nullopt;
}

/// Expressions that stand for another.
const Expr *stands_for(const Expr *expr) {
  if (const auto *opaque = dyn_cast<OpaqueValueExpr>(expr)) return opaque->getSourceExpr();
  if (const auto *copy = dyn_cast<ArrayInitLoopExpr>(expr)) return copy->getCommonExpr()->getSourceExpr();
  if (const auto *section = dyn_cast<ArraySectionExpr>(expr)) return section->getBase();
  if (const auto *unary = dyn_cast<UnaryOperator>(expr);
      unary != nullptr && unary->getOpcode() != UO_LNot && !unary->isArithmeticOp())
    return unary->getSubExpr();
  return nullptr;
}

SlotId unknown_storage(Scope &scope, const Expr *expr) {
  if (isa<PredefinedExpr>(expr) && scope.function != none) scope.facts().functions[scope.function].clonable = false;
  if (isa<CXXThrowExpr, CXXTypeidExpr, AtomicExpr>(expr)) {
    for (const Stmt *part : expr->children())
      if (part != nullptr) escape(scope, cast<Expr>(part), "throw, typeid or an atomic built-in depends on its type");
  } else {
    walk_children(scope, expr);
  }
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr, ImplicitValueInitExpr>(expr)) return none;
  return pinned_slot(scope, expr,
                     isa<VAArgExpr>(expr) ? "it is read with va_arg"
                                          : "it comes from an expression that mixtune does not rewrite");
}

} // namespace

SlotId callback_contexts(Scope &scope) {
  return scope.shared_slot("callback contexts", SlotKind::opaque, Format::follow);
}

SlotId function_pointer(Scope &scope, const FunctionDecl *target, const Expr *name) {
  const SlotId slot = scope.fresh(scope.shape(target->getType()), name->getExprLoc());
  const std::string reason =
      fmt::format("it may reach the library's {}() through a function pointer", target->getNameAsString());
  if (!is_lambda(target) && (!scope.unit.text.is_project(target) || target->getBuiltinID() != 0)) {
    if (!bind_math_name(scope, target, name, slot)) scope.pin(slot, reason, name->getExprLoc());
    const auto opaque = [&](const ParmVarDecl *parameter) { return scope.shape(parameter->getType()).opaque; };
    if (plain_name(target) != "free" &&
        (llvm::any_of(target->parameters(), opaque) || scope.shape(target->getReturnType()).opaque))
      scope.pin(callback_contexts(scope), reason, name->getExprLoc());
    return slot;
  }
  for (const SlotId part : signature_slots(scope, target)) {
    scope.facts().slots[part].leaked = true;
    const SlotKind kind = scope.facts().slots[part].kind;
    if (kind != SlotKind::count) scope.tie(part, kind == SlotKind::opaque ? callback_contexts(scope) : slot);
  }
  if (is_lambda(target)) return slot;
  scope.facts().functions[function_id(scope.unit, target)].polymorphic = false;
  if (const SlotId self = self_slot(scope, target); self != none) {
    bind(scope, spell_name(scope, name), self, name->getExprLoc());
    scope.tie(self, slot);
  }
  return slot;
}

SlotId storage(Scope &scope, const Expr *expr) {
  expr = unwrap(expr);
  if (const auto *called = dyn_cast<CallExpr>(expr); called != nullptr && !is_count(expr->getType())) {
    const Result result = call(scope, called);
    return result.node == none ? result.slot : slot_of_value(scope, result.node, expr);
  }
  if (is_number(expr->getType()) && expr->isPRValue() && !names_storage(expr))
    return slot_of_value(scope, value(scope, expr), expr);
  if (is_count(expr->getType())) {
    counts(scope, expr);
    return none;
  }
  if (const auto *name = dyn_cast<DeclRefExpr>(expr)) return named_storage(scope, name->getDecl(), name);
  if (const auto *member = dyn_cast<MemberExpr>(expr)) return member_storage(scope, member);
  if (const auto *element = dyn_cast<ArraySubscriptExpr>(expr)) {
    walk(scope, element->getIdx());
    return storage(scope, element->getBase());
  }
  if (const auto *converted = dyn_cast<CastExpr>(expr)) return cast_storage(scope, converted);
  if (const auto *binary = dyn_cast<BinaryOperator>(expr)) return binary_storage(scope, binary);
  if (const auto *choice = dyn_cast<AbstractConditionalOperator>(expr)) {
    walk(scope, choice->getCond());
    const SlotId first = storage(scope, choice->getTrueExpr());
    return scope.tie(first, storage(scope, choice->getFalseExpr()));
  }
  if (isa<CXXThisExpr>(expr)) return scope.shape(expr->getType()).has_slot() ? scope.self : none;
  if (const Expr *other = stands_for(expr)) {
    const SlotId slot = storage(scope, other);
    note_place(scope, unwrap(other), slot);
    if (const auto *step = dyn_cast<UnaryOperator>(expr);
        step != nullptr && step->isIncrementDecrementOp() && is_number(expr->getType()))
      keep_unpacked(scope, slot);
    return slot;
  }
  if (const std::optional<SlotId> created = created_storage(scope, expr)) return *created;
  return unknown_storage(scope, expr);
}

} // namespace mixtune::analyze
