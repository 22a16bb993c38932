#include "passes/analyze/walk/cxx/overloads.h"

#include "passes/analyze/walk/cxx/templates.h"
#include "passes/analyze/walk/declarations/declarations.h"
#include "passes/analyze/walk/declarations/functions.h"

#include <fmt/format.h>

namespace mixtune::analyze {
namespace {

using namespace clang;

void tie_override(Scope &scope, const CXXMethodDecl *method, const CXXMethodDecl *overridden) {
  if (!scope.unit.text.is_project(overridden)) {
    for (const SlotId slot : signature_slots(scope, method))
      scope.pin(slot, "it overrides a library's method", method->getLocation());
    return;
  }
  scope.tie(slot_of(scope, method), slot_of(scope, overridden), TieReason::override);
  for (const auto [own, other] : llvm::zip(method->parameters(), overridden->parameters()))
    scope.tie(slot_of(scope, own), slot_of(scope, other), TieReason::override);
  if (const SlotId self = self_slot(scope, overridden); self != none)
    for (const CXXBaseSpecifier &base : method->getParent()->bases())
      scope.tie(self, base_slot(scope, base, scope.self), TieReason::override);
}

/// Whether arguments that suit one overload could suit the other too, by conversions between arithmetic types.
bool could_compete(const FunctionDecl *decl, const FunctionDecl *other) {
  const auto has_pack = [](const FunctionDecl *each) {
    return llvm::any_of(each->parameters(), [](const ParmVarDecl *parameter) { return parameter->isParameterPack(); });
  };
  if ((other->getMinRequiredArguments() > decl->getNumParams() && !has_pack(decl)) ||
      (decl->getMinRequiredArguments() > other->getNumParams() && !has_pack(other)))
    return false;
  return llvm::all_of(llvm::zip(decl->parameters(), other->parameters()), [&](const auto &pair) {
    const QualType a = std::get<0>(pair)->getType().getNonReferenceType();
    const QualType b = std::get<1>(pair)->getType().getNonReferenceType();
    return a->isDependentType() || b->isDependentType() || (a->isArithmeticType() && b->isArithmeticType()) ||
           decl->getASTContext().hasSameUnqualifiedType(a, b);
  });
}

/// `f(double, int)` and `f(double, long)` are told apart by the second argument only while they agree on the first.
void keep_common_parameters(Scope &scope, const FunctionDecl *decl) {
  for (const FunctionDecl *other : other_overloads(decl)) {
    if (!could_compete(decl, other)) continue;
    for (const auto [position, own, theirs] : llvm::enumerate(decl->parameters().take_front(other->getNumParams()),
                                                              other->parameters().take_front(decl->getNumParams()))) {
      const QualType pattern = pattern_type(decl, position);
      if (!is_number(own->getType()) || scalar_format(own->getType()) != scalar_format(theirs->getType()) ||
          (!pattern.isNull() && pattern->isDependentType()))
        continue;
      if (other->isTemplated() || scope.is_template())
        scope.pin(slot_of(scope, own), "another overload takes the same type here, and one of them is a template",
                  own->getLocation());
      else
        scope.tie(slot_of(scope, own), use_slot(scope, theirs), TieReason::deduction);
    }
  }
}

} // namespace

std::vector<const FunctionDecl *> other_overloads(const FunctionDecl *decl) {
  std::vector<const FunctionDecl *> others;
  for (const NamedDecl *found : decl->getDeclContext()->getRedeclContext()->lookup(decl->getDeclName()))
    if (const FunctionDecl *other = found->getUnderlyingDecl()->getAsFunction();
        other != nullptr && other->getCanonicalDecl() != decl->getCanonicalDecl() && other != pattern_of(decl))
      others.push_back(other);
  return others;
}

std::string signature_of(const FunctionDecl *decl) {
  std::string text;
  for (const ParmVarDecl *parameter : decl->parameters())
    text += (text.empty() ? "" : ",") + parameter->getType().getCanonicalType().getUnqualifiedType().getAsString(
                                            decl->getASTContext().getPrintingPolicy());
  text = replace_formats(text, "fp");
  std::erase(text, ' ');
  const auto *method = dyn_cast<CXXMethodDecl>(decl);
  return method != nullptr && method->isConst() ? text + ";const" : text;
}

void keep_overloads_apart(Scope &scope, const FunctionDecl *decl) {
  if (const auto *method = dyn_cast<CXXMethodDecl>(decl))
    for (const CXXMethodDecl *overridden : method->overridden_methods()) tie_override(scope, method, overridden);
  std::vector<SlotId> parameters = signature_slots(scope, decl);
  std::erase(parameters, slot_of(scope, decl));
  if (!scope.unit.ast.getLangOpts().CPlusPlus) {
    if (!decl->hasWrittenPrototype()) scope.facts().functions[scope.function].unprototyped = true;
    return;
  }
  keep_common_parameters(scope, decl);
  if (scope.is_template()) return;

  const std::string signature = scope.facts().functions[scope.function].signature;
  const FileId file =
      decl->isExternallyVisible() ? FileId() : scope.place(decl->getCanonicalDecl()->getLocation()).file;
  Overloads &family = scope.unit.index.overloads[{scope.name, signature, file}];
  if (llvm::is_contained(family.functions, scope.function)) return;
  family.functions.push_back(scope.function);
  for (const SlotId slot : parameters) family.parameters.emplace_back(scope.function, slot);
  const bool library_twin = llvm::any_of(other_overloads(decl), [&](const FunctionDecl *other) {
    return !scope.unit.text.is_project(other) && signature_of(other) == signature;
  });
  if (family.functions.size() == 1 && !library_twin) return;
  for (const auto &[function, slot] : std::exchange(family.parameters, {}))
    Scope(scope.unit, function)
        .pin(slot, fmt::format("another overload of {}() differs only in its formats", scope.name),
             decl->getLocation());
}

Competition competition_for(const FunctionDecl *decl, unsigned parameter) {
  const auto type_in = [&](const FunctionDecl *function) {
    return function->getParamDecl(parameter)->getType().getNonReferenceType().getCanonicalType().getUnqualifiedType();
  };
  Competition competition = Competition::nothing;
  if (!decl->getASTContext().getLangOpts().CPlusPlus) return competition;
  for (const FunctionDecl *other : other_overloads(decl)) {
    if (other->getNumParams() <= parameter || other->getMinRequiredArguments() > decl->getNumParams() ||
        other->getNumParams() < decl->getMinRequiredArguments() || type_in(other) == type_in(decl))
      continue;
    if (type_in(other)->isIntegerType()) competition = Competition::integers;
    if (type_in(other)->isFloatingType() || type_in(other)->isTemplateTypeParmType()) return Competition::any;
  }
  return competition;
}

} // namespace mixtune::analyze
