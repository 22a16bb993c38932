#include "passes/analyze/walk/core/initializers.h"

#include "passes/analyze/walk/arithmetic/frames.h"
#include "passes/analyze/walk/core/packing.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/core/values.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/memory/casts.h"
#include "passes/analyze/walk/memory/counts.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

void initialize_record(Scope &scope, const RecordDecl *record, SlotId slot, llvm::ArrayRef<Expr *> parts,
                       const FieldDecl *union_field, Fit fit) {
  const auto next = [&](QualType type, SlotId target) {
    if (parts.empty()) return;
    initialize(scope, type, target, parts.front(), fit);
    parts = parts.drop_front();
  };
  if (const auto *derived = dyn_cast<CXXRecordDecl>(record))
    for (const CXXBaseSpecifier &base : derived->bases()) next(base.getType(), base_slot(scope, base, slot));
  for (const FieldDecl *field : record->fields())
    if (!field->isUnnamedBitField() && (!record->isUnion() || field == union_field))
      next(field->getType(), field_slot(scope, field, slot));
}

void initialize_parts(Scope &scope, QualType type, SlotId slot, llvm::ArrayRef<Expr *> parts,
                      const FieldDecl *union_field, Fit fit) {
  if (const RecordDecl *record = type->getAsRecordDecl())
    return initialize_record(scope, record, slot, parts, union_field, fit);
  const ArrayType *array = type->getAsArrayTypeUnsafe();
  for (const Expr *part : parts) {
    if (part == nullptr) continue;
    // The lanes of a SIMD vector.
    if (array == nullptr && !type->isScalarType() && is_number(part->getType()))
      sink(scope, part, fit);
    else
      initialize(scope, array != nullptr ? array->getElementType() : type, slot, part, fit);
  }
}

/// `auto x = a * b` is spelled out when x is to have another format than its initialiser.
bool initialize_auto(Scope &scope, const VarDecl *variable, SlotId slot) {
  const AutoTypeLoc type = variable->getTypeSourceInfo()->getTypeLoc().getContainedAutoTypeLoc();
  if (!type || type.isDecltypeAuto() || type.isConstrained()) return false;
  const std::optional<Located> keyword = scope.unit.text.token(type.getNameLoc());
  const Expr *init = unwrap(variable->getInit());
  const bool by_value = !variable->getType()->isReferenceType() || init->isPRValue();
  if (!keyword || !keyword->is_plain() || !scope.owns_text() || !by_value || isa<InitListExpr>(init) ||
      init->getType()->isAnyComplexType())
    return false;
  const NodeId root = store(scope, variable->getInit(), slot, Fit::deduced);
  scope.add_site({.range = keyword->range,
                  .subject = slot,
                  .other = scope.origins[root].operands.front(),
                  .original = scalar_format(variable->getType()),
                  .form = site::Deduced{}});
  return true;
}

} // namespace

void initialize(Scope &scope, QualType type, SlotId slot, const Expr *init, Fit fit, bool binds) {
  if (init == nullptr) return;
  const Expr *inner = unwrap(init);
  if (isa<InitListExpr, ImplicitValueInitExpr, CXXScalarValueInitExpr>(inner)) note_zeroed(scope, slot);
  if (isa<CXXDefaultArgExpr, CXXDefaultInitExpr, ImplicitValueInitExpr, NoInitExpr>(inner)) return;
  if (const auto *list = dyn_cast<InitListExpr>(inner)) {
    if (list->isTransparent())
      return initialize(scope, type, slot, list->getInit(0), std::max(fit, Fit::braces), binds);
    const Fit part_fit = scope.unit.ast.getLangOpts().CPlusPlus ? std::max(fit, Fit::braces) : fit;
    return initialize_parts(scope, list->getType(), slot, list->inits(), list->getInitializedFieldInUnion(), part_fit);
  }
  if (const auto *list = dyn_cast<CXXParenListInitExpr>(inner))
    return initialize_parts(scope, list->getType(), slot, list->getInitExprs(), list->getInitializedFieldInUnion(),
                            fit);

  const Setting<SourceLocation> here(scope.here, inner->getExprLoc().isValid() ? inner->getExprLoc() : scope.here);
  const bool passed = slot != none && scope.facts().slots[slot].proxied != none;
  const TieReason reason = passed ? TieReason::argument : TieReason::assignment;
  if (is_number(type) && is_number(inner->getType())) {
    const bool aliases =
        type->isReferenceType() && inner->isGLValue() && (binds || !type.getNonReferenceType().isConstQualified());
    if (aliases)
      note_place(scope, inner, scope.tie(slot, storage(scope, inner), reason));
    else
      store(scope, init, slot, fit);
  } else if (is_count(type)) {
    const Counts sources = counts(scope, init);
    flow(scope, sources, slot);
    // What is written through a reference comes back.
    if (type->isReferenceType() && !type.getNonReferenceType().isConstQualified() && inner->isGLValue())
      for (const SlotId source : factors(sources))
        if (source != scope.facts().clock) flow(scope, count_of(slot), source);
  } else if (slot != none && is_byte_pointer(type)) {
    scope.tie(slot, byte_address(scope, init), reason);
  } else if (is_number(inner->getType())) {
    sink(scope, init, fit);
  } else {
    scope.tie(slot, storage(scope, init), reason);
  }
}

void initialize_variable(Scope &scope, const VarDecl *variable, bool alone) {
  const SlotId slot = slot_of(scope, variable);
  // The bounds of a variable-length array.
  for (QualType type = variable->getType(); type->isVariableArrayType();
       type = type->getAsArrayTypeUnsafe()->getElementType())
    walk(scope, cast<VariableArrayType>(type->getAsArrayTypeUnsafe())->getSizeExpr());
  if (variable->getInit() == nullptr) return;
  const bool at_compile_time = variable->hasGlobalStorage() || variable->isConstexpr();
  const Setting<Statement> statement(scope.statement, at_compile_time ? Statement::constant : scope.statement);
  const DeducedType *deduced = variable->getType()->getContainedDeducedType();
  const bool deduces_number = deduced != nullptr && is_number(variable->getType());
  if (deduces_number && alone && initialize_auto(scope, variable, slot)) return;
  {
    const Setting<TypeFrom> type_from(scope.type_from, isa_and_nonnull<DeducedTemplateSpecializationType>(deduced)
                                                           ? TypeFrom::arguments
                                                           : TypeFrom::elements);
    initialize(scope, variable->getType(), slot, variable->getInit(), deduces_number ? Fit::exact : Fit::converts);
  }
  if (const auto *decomposed = dyn_cast<DecompositionDecl>(variable))
    for (const BindingDecl *binding : decomposed->bindings())
      if (const VarDecl *holder = binding->getHoldingVar()) {
        initialize(scope, holder->getType(), slot_of(scope, holder), holder->getInit(), Fit::converts);
        if (scope.unit.text.is_project(decomposed->getType().getNonReferenceType()->getAsRecordDecl()))
          scope.pin(slot_of(scope, holder), "std::tuple_element gives its type", binding->getLocation());
      }
}

} // namespace mixtune::analyze
