#include "passes/analyze/walk/cxx/templates.h"

#include "passes/analyze/walk/cxx/overloads.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// `template <> void f(double *)` has text of its own, which changes with all its callers.
bool is_written_out(const FunctionDecl *decl) {
  return decl->getPrimaryTemplate() != nullptr && decl->getTemplateSpecializationKind() == TSK_ExplicitSpecialization;
}

/// Whether another format could take another branch of the template, or pick another overload.
bool tells_formats_apart(Scope &scope, const FunctionDecl *decl) {
  const FunctionDecl *pattern = pattern_of(decl);
  if (pattern != nullptr && scope.unit.shapes.asks_for_format(pattern)) return true;
  if (decl->getPrimaryTemplate() == nullptr) return false;
  const Format format = scope.unit.shapes.of_arguments(decl).format;
  return llvm::any_of(other_overloads(decl), [&](const FunctionDecl *other) {
    if (other->getMinRequiredArguments() > decl->getNumParams() ||
        other->getNumParams() < decl->getMinRequiredArguments())
      return false;
    return scope.unit.shapes.asks_for_format(other) ||
           llvm::any_of(llvm::seq(std::min(other->getNumParams(), decl->getNumParams())), [&](unsigned position) {
             const QualType type = other->getParamDecl(position)->getType();
             const bool other_format = names_format(type, format == Format::fp64 ? "float" : "double");
             return other_format && pattern_type(decl, position)->isDependentType() &&
                    scope.shape(decl->getParamDecl(position)->getType()).has_numbers();
           });
  });
}

} // namespace

void keep_one_copy(Scope &scope) {
  FunctionFacts &facts = scope.facts().functions[scope.function];
  facts.clonable = false;
  if (scope.self == none) return;
  facts.polymorphic = false;
  const FunctionTemplateDecl *primary = scope.current->getPrimaryTemplate();
  const auto differs = [&](const FunctionDecl *other) {
    const Shape shape = scope.unit.shapes.of_arguments(other);
    return shape.has_numbers() && shape.format != scope.facts().slots[scope.self].format;
  };
  if (primary == nullptr || llvm::any_of(primary->specializations(), differs))
    scope.pin(scope.self, "its template has static variables for each format", scope.here);
}

const FunctionDecl *pattern_of(const FunctionDecl *decl) {
  if (const FunctionDecl *pattern = decl->getTemplateInstantiationPattern(false)) return pattern;
  if (const FunctionTemplateDecl *primary = decl->getPrimaryTemplate()) return primary->getTemplatedDecl();
  return decl->getInstantiatedFromMemberFunction();
}

QualType pattern_type(const FunctionDecl *decl, unsigned parameter) {
  const FunctionDecl *pattern = pattern_of(decl);
  if (pattern == nullptr || pattern->getNumParams() == 0) return {};
  return pattern->getParamDecl(std::min(parameter, pattern->getNumParams() - 1))->getType().getNonPackExpansionType();
}

SlotId self_slot(Scope &scope, const FunctionDecl *decl) {
  const Shape shape = scope.unit.shapes.of_arguments(decl);
  if (!shape.has_slot()) return none;
  const Scope home(scope.unit, function_id(scope.unit, decl));
  const shared::TemplateArguments key{home.function};
  if (!scope.unit.index.slots.contains(key)) {
    const SlotId slot = home.fresh(shape, decl->getLocation());
    scope.unit.index.slots[key] = slot;
    if (tells_formats_apart(scope, decl))
      home.pin(slot, "its template, or an overload of it, tells float from double", decl->getLocation());
  }
  return scope.unit.index.slots[key];
}

void tie_specialization(Scope &scope, const FunctionDecl *decl) {
  if (!is_written_out(decl) || scope.self == none) return;
  scope.facts().functions[scope.function].polymorphic = false;
  const FunctionDecl *pattern = decl->getPrimaryTemplate()->getTemplatedDecl();
  const auto tie_part = [&](const ValueDecl *part, QualType type, QualType generic) {
    if (generic->isDependentType() && scope.shape(type).has_numbers())
      scope.tie(scope.self, slot_of(scope, part), TieReason::template_argument);
  };
  tie_part(decl, decl->getReturnType(), pattern->getReturnType());
  for (const auto [own, generic] : llvm::zip(decl->parameters(), pattern->parameters()))
    tie_part(own, own->getType(), generic->getType());
  if (const ASTTemplateArgumentListInfo *written = decl->getTemplateSpecializationArgsAsWritten())
    for (const TemplateArgumentLoc &argument : written->arguments())
      if (argument.getArgument().getKind() == TemplateArgument::Type)
        bind(scope, spell(scope, argument.getTypeSourceInfo()), scope.self, decl->getLocation());
}

bool is_fixed_by_hand(Scope &scope, const FunctionDecl *decl) {
  if (scope.unit.shapes.has_twin(decl->getDeclContext())) return true;
  const auto by_hand = [&](const FunctionDecl *function) {
    const TemplateSpecializationKind kind = function->getTemplateSpecializationKind();
    return kind != TSK_Undeclared && kind != TSK_ImplicitInstantiation &&
           scope.unit.shapes.of_arguments(function).has_numbers();
  };
  const FunctionTemplateDecl *primary = decl->getPrimaryTemplate();
  const auto other_by_hand = [&](const FunctionDecl *other) {
    return other->getCanonicalDecl() != decl->getCanonicalDecl() && by_hand(other);
  };
  return (by_hand(decl) && !is_written_out(decl)) ||
         (primary != nullptr && llvm::any_of(primary->specializations(), other_by_hand));
}

std::string number_parameter(const FunctionDecl *decl) {
  const auto find = [](const TemplateParameterList *parameters, llvm::ArrayRef<TemplateArgument> arguments) {
    for (const auto [parameter, argument] : llvm::zip(*parameters, arguments))
      if (argument.getKind() == TemplateArgument::Type && argument.getAsType()->isBuiltinType() &&
          is_number(argument.getAsType()))
        return parameter->getNameAsString();
    return std::string();
  };
  // The names that count are those of the definition, which may differ from the class's.
  const FunctionDecl *pattern = pattern_of(decl);
  if (pattern != nullptr && pattern->getDefinition() != nullptr) pattern = pattern->getDefinition();
  if (pattern != nullptr && pattern->getDescribedFunctionTemplate() != nullptr &&
      decl->getTemplateSpecializationArgs() != nullptr)
    return find(pattern->getDescribedFunctionTemplate()->getTemplateParameters(),
                decl->getTemplateSpecializationArgs()->asArray());
  const auto *type = dyn_cast<ClassTemplateSpecializationDecl>(decl->getDeclContext());
  if (pattern == nullptr || type == nullptr || !isa<ClassTemplateDecl *>(type->getSpecializedTemplateOrPartial()))
    return "";
  const auto *primary = cast<CXXRecordDecl>(pattern->getDeclContext())->getDescribedClassTemplate();
  if (primary == nullptr) return "";
  return find(pattern->getNumTemplateParameterLists() == 1 ? pattern->getTemplateParameterList(0)
                                                           : primary->getTemplateParameters(),
              type->getTemplateArgs().asArray());
}

} // namespace mixtune::analyze
