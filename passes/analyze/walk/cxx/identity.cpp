#include "passes/analyze/walk/cxx/identity.h"

#include "passes/analyze/walk/core/escapes.h"
#include "passes/analyze/walk/core/pointers.h"
#include "passes/analyze/walk/core/statements.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/spelling.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

void add_object(Scope &scope, SlotId slot, QualType type, bool sought) {
  const std::string name = replace_formats(type.getCanonicalType().getUnqualifiedType().getAsString(), "");
  scope.body().objects.push_back({slot, name, sought, scope.place(scope.here)});
}

} // namespace

void note_object(Scope &scope, SlotId slot, QualType type) {
  const CXXRecordDecl *record = type->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition() || !scope.unit.text.is_project(record)) return;
  if (slot != none && record->getNumBases() > 0 && scope.shape(type).has_numbers())
    add_object(scope, slot, type, false);
  for (const CXXBaseSpecifier &base : record->bases()) note_object(scope, base_slot(scope, base, slot), base.getType());
}

void seek_object(Scope &scope, SlotId slot, QualType type) {
  if (slot != none && scope.shape(type).has_numbers()) add_object(scope, slot, type, true);
}

void follow_downcast(Scope &scope, const CastExpr *downcast, SlotId target) {
  const Expr *operand = downcast->getSubExpr();
  const SlotId source = storage(scope, operand);
  const QualType derived = element_type(downcast->getType());
  SlotId base = target;
  for (const CXXBaseSpecifier *step : downcast->path()) base = base_slot(scope, *step, base);
  // A base with numbers of its own says which format the object has. Behind any other, it could be any object.
  if (source != none && base != none) scope.tie(base, source, TieReason::downcast);
  if (source == none || base != target) seek_object(scope, target, derived);
}

void follow_typeid(Scope &scope, const CXXTypeidExpr *question) {
  constexpr const char *reason = "typeid depends on its type";
  if (!question->isTypeOperand()) {
    const Expr *operand = question->getExprOperand();
    if (scope.shape(operand->getType()).has_numbers())
      escape(scope, operand, reason);
    else
      walk(scope, operand);
    return;
  }
  const TypeSourceInfo *type = question->getTypeOperandSourceInfo();
  const SlotId slot = written_slot(scope, type);
  scope.pin(slot, reason, question->getExprLoc());
  seek_object(scope, slot, type->getType());
}

} // namespace mixtune::analyze
