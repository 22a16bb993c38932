#include "passes/validate/rules.h"

#include <clang/AST/ExprCXX.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// A reference to an lvalue must be `const` to reach a temporary.
bool can_refer_to(QualType target, bool is_lvalue, QualType temporary) {
  return target.getCanonicalType().getUnqualifiedType() == temporary.getCanonicalType().getUnqualifiedType() &&
         (target.isConstQualified() || !is_lvalue);
}

bool has_reference_to(QualType holder, QualType object) {
  if (holder->isReferenceType())
    return can_refer_to(holder.getNonReferenceType(), holder->isLValueReferenceType(), object);
  const CXXRecordDecl *record = holder->getAsCXXRecordDecl();
  if (record == nullptr || !record->hasDefinition()) return false;
  return llvm::any_of(record->fields(), [&](const FieldDecl *f) { return has_reference_to(f->getType(), object); }) ||
         llvm::any_of(record->bases(), [&](const auto &base) { return has_reference_to(base.getType(), object); });
}

std::vector<const Expr *> operands_of(const Expr *value) {
  if (const auto *call = dyn_cast<CallExpr>(value)) return {call->arg_begin(), call->arg_end()};
  if (const auto *construction = dyn_cast<CXXConstructExpr>(value))
    return {construction->arg_begin(), construction->arg_end()};
  if (const auto *list = dyn_cast<InitListExpr>(value)) return {list->inits().begin(), list->inits().end()};
  if (const auto *choice = dyn_cast<ConditionalOperator>(value)) return {choice->getTrueExpr(), choice->getFalseExpr()};
  if (const auto *cast = dyn_cast<CastExpr>(value)) return {cast->getSubExpr()};
  if (const auto *full = dyn_cast<FullExpr>(value)) return {full->getSubExpr()};
  if (const auto *bound = dyn_cast<CXXBindTemporaryExpr>(value)) return {bound->getSubExpr()};
  if (const auto *temporary = dyn_cast<MaterializeTemporaryExpr>(value)) return {temporary->getSubExpr()};
  return {};
}

/// The types of the temporaries that the value may refer to. A call is taken to hand on each argument that its result's
/// type can refer to, as std::max and std::minmax do.
std::vector<QualType> temporaries_behind(const Expr *value) {
  std::vector<QualType> found;
  if (value == nullptr || value->getType().isNull()) return found;
  value = value->IgnoreParens();
  const QualType type = value->getType();
  if (!value->isGLValue() && !type->isRecordType()) return found;
  for (const Expr *operand : operands_of(value))
    for (const QualType temporary : temporaries_behind(operand))
      if ((value->isGLValue() && can_refer_to(type, value->isLValue(), temporary)) || has_reference_to(type, temporary))
        found.push_back(temporary);
  if (isa<MaterializeTemporaryExpr>(value)) found.push_back(type);
  return found;
}

} // namespace

Effect new_temporary(const Expr *before, const Expr *after) {
  if (temporaries_behind(after).empty() || !temporaries_behind(before).empty()) return std::nullopt;
  return "bind a reference to a temporary copy, and not to the object itself";
}

} // namespace mixtune::validate
