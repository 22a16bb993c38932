#include "passes/validate/rules.h"

#include <clang/AST/DeclTemplate.h>
#include <fmt/format.h>

namespace mixtune::validate {
namespace {

using namespace clang;

/// The declaration whose text the function was made from.
const FunctionDecl *written_form(const FunctionDecl *function) {
  const FunctionDecl *pattern = function->getTemplateInstantiationPattern(/*ForDefinition=*/false);
  return (pattern != nullptr ? pattern : function)->getCanonicalDecl();
}

bool is_specialized_by_hand(const FunctionDecl *function) {
  if (function->getTemplateSpecializationKind() == TSK_ExplicitSpecialization) return true;
  const auto *owner = dyn_cast<ClassTemplateSpecializationDecl>(function->getDeclContext());
  return owner != nullptr && owner->isExplicitSpecialization();
}

/// The kinds of a statement's parts and its literals other than reals, with no trace of conversions.
void add_shape(const Stmt *statement, std::string &shape) {
  if (statement == nullptr) return;
  if (!isa<CastExpr, ParenExpr>(statement)) shape += statement->getStmtClassName();
  if (const auto *binary = dyn_cast<BinaryOperator>(statement)) shape += binary->getOpcodeStr();
  if (const auto *integer = dyn_cast<IntegerLiteral>(statement))
    shape += std::to_string(integer->getValue().getLimitedValue());
  if (const auto *text = dyn_cast<StringLiteral>(statement)) shape += text->getBytes();
  for (const Stmt *child : statement->children()) add_shape(child, shape);
}

/// Whether two overloads are one function that is written out for each format, as `root(float)` beside `root(double)`.
bool are_twins(const FunctionDecl *before, const FunctionDecl *after) {
  const auto shape_of = [](const FunctionDecl *function) {
    std::string shape;
    for (const ParmVarDecl *parameter : function->parameters()) {
      const QualType type = parameter->getType().getCanonicalType();
      shape += type.getNonReferenceType()->isRealFloatingType() ? "real," : type.getAsString() + ",";
    }
    add_shape(function->getBody(), shape);
    return shape;
  };
  return before->hasBody() && after->hasBody() && shape_of(before) == shape_of(after);
}

/// A library has overloads for each format and for temporaries, which mean the same. One for integers does not.
bool drops_fraction(const FunctionDecl *before, const FunctionDecl *after) {
  return llvm::any_of(llvm::zip(before->parameters(), after->parameters()), [](const auto &both) {
    return std::get<0>(both)->getType().getNonReferenceType()->isRealFloatingType() &&
           std::get<1>(both)->getType().getNonReferenceType()->isIntegerType();
  });
}

/// The overloads of a union's constructor do not mean the same. That is how a variant gets its alternative.
bool picks_member(const FunctionDecl *function) {
  const auto *constructor = dyn_cast<CXXConstructorDecl>(function);
  return constructor != nullptr && constructor->getParent()->isUnion() && !constructor->isCopyOrMoveConstructor();
}

std::string signature(const FunctionDecl *function) {
  std::string parameters;
  for (const ParmVarDecl *parameter : function->parameters())
    parameters += (parameters.empty() ? "" : ", ") + parameter->getType().getAsString();
  return fmt::format("{}({})", function->getNameAsString(), parameters);
}

} // namespace

Effect changed_callee(const Versions &versions, const FunctionDecl *before, const FunctionDecl *after,
                      bool in_own_code) {
  const FunctionDecl *first = written_form(before);
  const FunctionDecl *second = written_form(after);
  const bool own_before = !first->isImplicit() && versions.original.is_own(first->getLocation());
  const bool own_after = !second->isImplicit() && versions.patched.is_own(second->getLocation());
  if (own_after && before->isDefined() && !after->isDefined() && after->isTemplateInstantiation())
    return fmt::format("leave '{}' without its definition", after->getNameAsString());
  if (own_before || own_after) {
    const std::optional<Origin> reached = versions.patched.origin(second->getLocation());
    if (!reached || reached == versions.original.origin(first->getLocation())) return std::nullopt;
    if (are_twins(first, second) || (is_specialized_by_hand(before) && is_specialized_by_hand(after)))
      return std::nullopt;
  } else if (picks_member(after)) {
    if (versions.patched.origin(second->getLocation()) == versions.original.origin(first->getLocation()))
      return std::nullopt;
    return "make a union hold another of its members";
  } else if (!in_own_code || !drops_fraction(before, after)) {
    return std::nullopt;
  }
  return fmt::format("make a call reach '{}' in place of '{}'", signature(second), signature(first));
}

} // namespace mixtune::validate
