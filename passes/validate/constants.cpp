#include "passes/validate/rules.h"

#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// What a named integer constant stands for, or null.
const Expr *definition_of(const Stmt *use) {
  const ValueDecl *decl = nullptr;
  if (const auto *reference = dyn_cast<DeclRefExpr>(use)) decl = reference->getDecl();
  if (const auto *member = dyn_cast<MemberExpr>(use)) decl = member->getMemberDecl();
  if (decl == nullptr) return nullptr;
  if (const auto *enumerator = dyn_cast<EnumConstantDecl>(decl)) return enumerator->getInitExpr();
  const auto *variable = dyn_cast<VarDecl>(decl);
  if (variable == nullptr || isa<ParmVarDecl>(variable) || !variable->getType().isConstQualified() ||
      !variable->getType()->isIntegralOrEnumerationType())
    return nullptr;
  return variable->getAnyInitializer();
}

/// The power of bytes in the constant's dimension: 1 for `3 * sizeof x`, and 0 for `sizeof a / sizeof *a`.
int power_of_bytes(const Expr *value) {
  value = value->IgnoreParenCasts();
  if (isa<UnaryExprOrTypeTraitExpr, OffsetOfExpr>(value)) return 1;
  if (const Expr *definition = definition_of(value)) return power_of_bytes(definition);
  if (const auto *list = dyn_cast<InitListExpr>(value); list != nullptr && list->getNumInits() == 1)
    return power_of_bytes(list->getInit(0));
  if (const auto *choice = dyn_cast<ConditionalOperator>(value))
    return std::max(power_of_bytes(choice->getTrueExpr()), power_of_bytes(choice->getFalseExpr()));
  if (const auto *unary = dyn_cast<UnaryOperator>(value))
    return unary->getOpcode() == UO_LNot ? 0 : power_of_bytes(unary->getSubExpr());
  int power = 0;
  if (const auto *call = dyn_cast<CallExpr>(value))
    for (const Expr *argument : call->arguments()) power = std::max(power, power_of_bytes(argument));
  const auto *binary = dyn_cast<BinaryOperator>(value);
  if (binary == nullptr || binary->isComparisonOp() || binary->isLogicalOp()) return power;
  const int left = power_of_bytes(binary->getLHS());
  const int right = power_of_bytes(binary->getRHS());
  if (binary->getOpcode() == BO_Mul) return left + right;
  return binary->getOpcode() == BO_Div ? left - right : std::max(left, right);
}

/// Any patch may move lines, and a clone has another name.
bool names_its_place(const SourceManager &sources, const Stmt *value) {
  return isa<SourceLocExpr, PredefinedExpr>(value) ||
         (isa<IntegerLiteral>(value) && sources.isWrittenInScratchSpace(sources.getSpellingLoc(value->getBeginLoc())));
}

bool has_edit(Version &patched, const Stmt *value) {
  if (value == nullptr) return false;
  if (names_its_place(patched.sources(), value)) return true;
  if (isa<UnaryExprOrTypeTraitExpr>(value) || value->children().empty())
    return patched.is_edited(value->getSourceRange()) || has_edit(patched, definition_of(value));
  return llvm::any_of(value->children(), [&](const Stmt *child) { return has_edit(patched, child); });
}

} // namespace

Effect changed_constant(Version &patched, const Use &before, const Use &after) {
  // A macro such as isnan() may choose its code by a size, as a library's template may.
  if (patched.sources().isInSystemMacro(after.location)) return std::nullopt;
  if (llvm::APSInt::isSameValue(before.value, after.value) || power_of_bytes(after.expression) > 0 ||
      has_edit(patched, after.expression))
    return std::nullopt;
  return fmt::format("change an integer constant from {} to {}", llvm::toString(before.value, 10),
                     llvm::toString(after.value, 10));
}

} // namespace mixtune::validate
