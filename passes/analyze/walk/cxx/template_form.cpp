#include "passes/analyze/walk/cxx/template_form.h"

#include "passes/analyze/source/traverse.h"

namespace mixtune::analyze {
namespace {

using namespace clang;

/// A type can come to depend on the parameter only through a type that is taken from an expression, or one that the
/// function declares. The plan sees to it that the parameter becomes no argument of another template.
class TemplateObstacles : public Visitor {
public:
  bool enter(const Decl *decl) override { return note(isa<TypeDecl>(decl) && !decl->isImplicit()); }

  bool visit(const Stmt *statement) override {
    const auto *member = dyn_cast<MemberExpr>(statement);
    const auto *value = dyn_cast<Expr>(statement);
    return note((member != nullptr && member->hasExplicitTemplateArgs()) ||
                (value != nullptr && !value->getType().isNull() && value->getType()->isAnyComplexType()));
  }

  bool visit(TypeLoc type) override {
    return note(isa<DecltypeType, TypeOfExprType, TypeOfType, ComplexType>(type.getTypePtr()) ||
                (type.getAs<BuiltinTypeLoc>() && type.getType()->isSpecificBuiltinType(BuiltinType::Float)));
  }

  bool found = false;

private:
  bool note(bool is_obstacle) { return !(found |= is_obstacle); }
};

} // namespace

bool suits_template(Scope &scope, const FunctionDecl *function) {
  if (scope.language() != Language::cplusplus || isa<CXXMethodDecl>(function) || function->isExternC() ||
      function->hasAttrs() || !function->getDeclContext()->isTranslationUnit())
    return false;
  TemplateObstacles obstacles;
  traverse(function, scope.unit.text, obstacles);
  return !obstacles.found;
}

} // namespace mixtune::analyze
