#include "passes/validate/names.h"
#include "passes/validate/rules.h"

#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// The declaration whose text gives the variable its value.
const VarDecl *pattern_of(const VarDecl *variable) {
  const VarDecl *pattern = variable->getTemplateInstantiationPattern();
  return (pattern != nullptr ? pattern : variable)->getCanonicalDecl();
}

const FunctionDecl *function_named_by(const Expr *value) {
  const auto *name = dyn_cast<DeclRefExpr>(value->IgnoreParenImpCasts());
  return name != nullptr ? dyn_cast<FunctionDecl>(name->getDecl()) : nullptr;
}

} // namespace

Effect changed_selection(const Versions &versions, const GenericSelectionExpr *before,
                         const GenericSelectionExpr *after) {
  if (before->getResultIndex() == after->getResultIndex() ||
      versions.patched.sources().isInSystemMacro(after->getGenericLoc()))
    return std::nullopt;
  const FunctionDecl *first = function_named_by(before->getResultExpr());
  const FunctionDecl *second = function_named_by(after->getResultExpr());
  if (first != nullptr && second != nullptr) return changed_callee(versions, first, second, true);
  return "make _Generic choose another case";
}

Effect changed_variable(const Versions &versions, const VarDecl *before, const VarDecl *after) {
  const VarDecl *first = pattern_of(before);
  const VarDecl *second = pattern_of(after);
  if (!versions.original.is_own(first->getLocation()) && !versions.patched.is_own(second->getLocation()))
    return std::nullopt;
  const std::optional<Origin> reached = versions.patched.origin(second->getLocation());
  if (!reached || reached == versions.original.origin(first->getLocation())) return std::nullopt;
  // Where each format has a specialisation of its own, the author has said what corresponds.
  if (first == before->getCanonicalDecl() && second == after->getCanonicalDecl()) return std::nullopt;
  return fmt::format("take '{}' from another specialisation", after->getNameAsString());
}

Effect changed_overriding(const ValueDecl *before, const ValueDecl *after) {
  const auto *first = dyn_cast_or_null<CXXMethodDecl>(before);
  const auto *second = dyn_cast<CXXMethodDecl>(after);
  if (first == nullptr || second == nullptr || first->size_overridden_methods() == second->size_overridden_methods())
    return std::nullopt;
  return fmt::format("change what '{}' overrides", second->getNameAsString());
}

Effect changed_kind(QualType before, QualType after) {
  const auto *first = before.getNonReferenceType()->getAs<BuiltinType>();
  const auto *second = after.getNonReferenceType()->getAs<BuiltinType>();
  if (first == nullptr || second == nullptr || first->getKind() == second->getKind() ||
      (first->isFloatingPoint() && second->isFloatingPoint()))
    return std::nullopt;
  return fmt::format("turn a '{}' into a '{}'", QualType(first, 0).getAsString(), QualType(second, 0).getAsString());
}

Effect changed_operand(QualType before, QualType after) {
  if (type_text(before) == type_text(after)) return std::nullopt;
  return fmt::format("hand a '{}' to code that is written for a '{}'", type_text(after), type_text(before));
}

} // namespace mixtune::validate
