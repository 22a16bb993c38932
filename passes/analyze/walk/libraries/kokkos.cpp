#include "passes/analyze/walk/libraries/kokkos.h"

#include "passes/analyze/walk/declarations/aliases.h"
#include "passes/analyze/walk/declarations/functions.h"
#include "passes/analyze/walk/declarations/spelling.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

std::vector<const CXXRecordDecl *> with_bases(const CXXRecordDecl *type) {
  std::vector<const CXXRecordDecl *> all{type};
  for (const CXXBaseSpecifier &base : type->bases())
    llvm::append_range(all, with_bases(base.getType()->getAsCXXRecordDecl()));
  return all;
}

} // namespace

const CXXRecordDecl *kokkos_functor(Scope &scope, const CallSite &site, const Expr *argument) {
  const CXXRecordDecl *type = argument->getType()->getAsCXXRecordDecl();
  const bool dispatches =
      top_namespace(site.callee) == "Kokkos" &&
      llvm::is_contained({"parallel_for", "parallel_reduce", "parallel_scan", "single"}, site.function_name());
  return dispatches && type != nullptr && type->hasDefinition() && scope.unit.text.is_project(type) ? type : nullptr;
}

std::vector<const FunctionDecl *> methods_that_kokkos_calls(const CXXRecordDecl *functor) {
  std::vector<const FunctionDecl *> methods;
  for (const CXXRecordDecl *type : with_bases(functor)) {
    llvm::append_range(methods, call_operators(type));
    // A reducer of the program's own also tells where its result goes.
    for (const CXXMethodDecl *method : type->methods())
      if (llvm::is_contained({"join", "init", "final", "reference", "view"}, plain_name(method)) && method->hasBody())
        methods.push_back(method);
  }
  return methods;
}

void follow_value_type(Scope &scope, const CXXRecordDecl *functor, SlotId object,
                       llvm::function_ref<SlotId(const Shape &)> reduced) {
  for (const CXXRecordDecl *type : with_bases(functor)) {
    const auto *name = type->lookup(&scope.unit.ast.Idents.get("value_type")).find_first<TypedefNameDecl>();
    if (name == nullptr || !scope.shape(name->getUnderlyingType()).has_numbers()) continue;
    const SlotId slot = reduced(scope.shape(name->getUnderlyingType()));
    scope.pin(slot, "its functor names the type of the reduction in 'value_type'", name->getLocation(),
              "remove that typedef, so that Kokkos takes the type from operator()");
    // In a template, the typedef changes with the arguments.
    if (isa<ClassTemplateSpecializationDecl>(type)) scope.tie(object, slot, TieReason::template_argument);
    if (const std::optional<Leaf> leaf = alias_leaf(scope.unit, name, {}); leaf && leaf->alias != none)
      scope.facts().aliases[leaf->alias].changeable = false;
  }
}

} // namespace mixtune::analyze
